#include "model/analysis/compare/compared.h"
#include "model/analysis/compare/frame_matching.h"

#include <gmock/gmock.h>

namespace spanfire::analysis {
namespace {

using test::compareFiles;
using test::Counts;

TEST(DiffCause, IsTheMostSpecificCallerThatAccountsForTheIncrease) {
    const struct {
        std::string name;
        Counts base, next;
        std::string cause;
    } cases[] = {
        {"not main", {{"main;a", 900}, {"main;b", 900}}, {{"main;a", 900}, {"main;b", 1500}}, "b"},
        {"down a chain",
         {{"main;a", 900}, {"main;b;c;d", 900}},
         {{"main;a", 900}, {"main;b;c;d", 1500}},
         "d"},
        {"not one of several callees that grew alike",
         {{"main;a", 5000}, {"main;b;x", 700}, {"main;b;y", 300}},
         {{"main;a", 5000}, {"main;b;x", 1400}, {"main;b;y", 600}},
         "b"},
        {"not a leaf that is unchanged for others",
         {{"main;a;copy", 300}, {"main;b", 2000}, {"main;b;copy", 100}},
         {{"main;a;copy", 300}, {"main;b", 2000}, {"main;b;copy", 900}},
         "b"},
        {"nor a shared chain of library calls",
         {{"main;a;json;encode;copy", 500}, {"main;b", 2000}},
         {{"main;a;json;encode;copy", 500}, {"main;b", 2000}, {"main;b;json;encode;copy", 900}},
         "b"},
        {"a leaf that grew for all its callers",
         {{"main;a;copy", 800}, {"main;b;copy", 200}, {"main;a", 900}, {"main;b", 900}},
         {{"main;a;copy", 1600}, {"main;b;copy", 400}, {"main;a", 900}, {"main;b", 900}},
         "copy"},
        {"the larger of two, though the smaller is new",
         {{"main;a", 30'000}, {"main;b", 70'000}},
         {{"main;a", 45'000}, {"main;b", 70'000}, {"main;fresh", 8000}},
         "a"},
        {"through recursion",
         {{"main;a", 900}, {"main;fib;fib", 100}},
         {{"main;a", 900}, {"main;fib;fib", 300}, {"main;fib;fib;fib", 500}},
         "fib"},
        {"nothing when all grew alike",
         {{"main;a", 900}, {"main;b", 900}},
         {{"main;a", 1800}, {"main;b", 1800}},
         "(none)"},
        {"nothing under 2% of the base",
         {{"main;a", 1'000'000}, {"main;b", 1000}},
         {{"main;a", 1'000'000}, {"main;b", 11'000}},
         "(none)"},
        {"nothing within the noise", {{"main;a", 100}}, {{"main;a", 115}}, "(none)"},
    };
    for (const auto& each : cases)
        EXPECT_EQ(compareFiles(each.base, each.next).cause(), each.cause) << each.name;
}

struct ChangesCase {
    std::string name;
    Counts base, next;
    std::string changes;
    Verdict verdict = Verdict::Increase;
};

void expectChanges(const std::vector<ChangesCase>& cases) {
    for (const auto& each : cases) {
        const auto compared = compareFiles(each.base, each.next);
        EXPECT_EQ(compared.changes(), each.changes) << each.name;
        EXPECT_EQ(nameOf(compared.diff.verdict), nameOf(each.verdict)) << each.name;
    }
}

TEST(DiffCause, EachSeparateIncreaseAndSavingIsListed) {
    expectChanges({
        {"not the handler that holds both",
         {{"main;idle", 5000},
          {"main;handle;a", 500},
          {"main;handle;b", 500},
          {"main;handle;c", 200}},
         {{"main;idle", 5000},
          {"main;handle;a", 1100},
          {"main;handle;b", 1000},
          {"main;handle;c", 200}},
         "+a +b"},
        {"nor a root frame",
         {{"main;a", 500}, {"main;b", 500}, {"main;c", 300}},
         {{"main;a", 1100}, {"main;b", 1000}, {"main;c", 300}},
         "+a +b"},
        {"a saving does not hide an unrelated increase",
         {{"main;a", 3000}, {"main;b", 500}},
         {{"main;a", 1000}, {"main;b", 1000}},
         "+b -a"},
        {"two savings",
         {{"main;a", 3000}, {"main;b", 1000}, {"main;c", 1000}},
         {{"main;a", 1000}, {"main;b", 100}, {"main;c", 1000}},
         "-a -b",
         Verdict::Decrease},
    });
}

TEST(DiffCause, IsInTheProgramsOwnCodeWhereItCanBe) {
    const auto compared =
        compareFiles({{"main;a", 5000}, {"main;b", 20'000}},
                     {{"main;a", 5000},
                      {"main;b", 20'000},
                      {"main;b;regexp.MustCompile;regexp.compile;runtime.suspendG", 600}});
    EXPECT_EQ(compared.changes(), "+b");
    EXPECT_EQ(compared.diff.increases[0].spentIn, "regexp.MustCompile");
    expectChanges({
        {"a library that got slower for two callers",
         {{"main;a", 900},
          {"main;a;fmt.Sprintf", 300},
          {"main;b", 900},
          {"main;b;fmt.Sprintf", 200},
          {"main;c", 900}},
         {{"main;a", 900},
          {"main;a;fmt.Sprintf", 900},
          {"main;b", 900},
          {"main;b;fmt.Sprintf", 600},
          {"main;c", 900}},
         "+a +b"},
        {"the runtime's own thread",
         {{"main;a", 5000}, {"runtime.gcBgMarkWorker", 200}},
         {{"main;a", 5000}, {"runtime.gcBgMarkWorker", 1200}},
         "+runtime.gcBgMarkWorker"},
    });
}

TEST(DiffCause, OneHalfOfATradeIsNoRegression) {
    expectChanges({
        {"a new name",
         {{"main;old", 900}, {"main;b", 900}},
         {{"main;new", 900}, {"main;b", 900}},
         "[+new] [-old]",
         Verdict::NoChange},
        {"a new name for slower code",
         {{"main;old", 900}, {"main;b", 900}},
         {{"main;new", 1500}, {"main;b", 900}},
         "+new [-old]"},
        {"a cache",
         {{"main;scan", 3000}, {"main;b", 900}},
         {{"main;scan", 600}, {"main;lookUp", 300}, {"main;b", 900}},
         "[+lookUp] -scan",
         Verdict::Decrease},
        {"no longer inlined",
         {{"main;a", 2000}, {"main;b", 900}},
         {{"main;a", 1400}, {"main;a;helper", 600}, {"main;b", 900}},
         "[+helper]",
         Verdict::NoChange},
        {"a slower library call",
         {{"main;a;sort.Ints", 2000}, {"main;b", 900}},
         {{"main;a;slices.Sort", 2900}, {"main;b", 900}},
         "+a"},
        {"another library call",
         {{"main;a;sort.Ints", 900}, {"main;b", 900}},
         {{"main;a;slices.Sort", 900}, {"main;b", 900}},
         "",
         Verdict::NoChange},
    });
}

TEST(FrameMatching, ANameLosesOnlyWhatAnEditOrARunChanges) {
    const std::pair<std::string, std::string> names[] = {
        {"./app.js:price:3", "./app.js:price"},
        {"./app.js:(anonymous:L#16:C#20):16", "./app.js:(anonymous)"},
        {"(anonymous app.js:16)", "(anonymous app.js)"},
        {"price /srv/app.js:3:14", "price /srv/app.js"},
        {"app.rb:12 - price", "app.rb - price"},
        {"Cart$$Lambda$41/0x00007f10a4001200.apply", "Cart$$Lambda.apply"},
        {"Cart$$Lambda$41.1831932724.apply", "Cart$$Lambda.apply"},
        {"Cart$$Lambda/0x00007f10a4001200.apply", "Cart$$Lambda.apply"},
        {"Cart.lambda$price$3", "Cart.lambda$price$"},
        {"main.handle.func2", "main.handle.func"},
        {"price+0x1a", "price"},
        {"sha256.block", "sha256.block"},
        {"Vec<int, 3>::at", "Vec<int, 3>::at"}};
    for (const auto& [name, stable] : names)
        EXPECT_EQ(stableName(name), stable);
}

TEST(FrameMatching, AFunctionKeepsItsIdentityWhenItsNumberChanges) {
    expectChanges({
        {"a moved line, and a real increase",
         {{"app.js:price:3", 900}, {"app.js:tax:9", 900}},
         {{"app.js:price:4", 900}, {"app.js:tax:10", 1500}},
         "+app.js:tax:10"},
        {"closures that shift onto each other's numbers",
         {{"main.f.func1", 900}, {"main.f.func2", 2000}},
         {{"main.f.func2", 900}, {"main.f.func3", 2900}},
         "+main.f.func3"},
        {"closures that stay apart",
         {{"main.f.func1", 900}, {"main.f.func2", 2000}},
         {{"main.f.func1", 1500}, {"main.f.func2", 2000}},
         "+main.f.func1"},
    });
}

} // namespace
} // namespace spanfire::analysis
