// `diff` on real pairs of files, whose truths are known, and its exit statuses.
#include "support/files.h"
#include "support/process.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Finished gateIn(const std::filesystem::path& folder, std::vector<std::string> words) {
    words.insert(words.begin(), {"diff", "--fail-on-regression"});
    auto command = spanfireCommand(words);
    command.insert(command.begin(), {"env", "-C", folder});
    return run(command);
}

Finished gateCase(const std::string& name, std::vector<std::string> words) {
    return gateIn(sourceDir() / "tests/data/diff" / name, std::move(words));
}

TEST(Gate, ASpeedUpPassesAndNamesBothSavings) {
    const auto faster = gateCase("speed-up", {"before.pprof", "after.pprof"});
    EXPECT_EQ(faster.status, 0);
    EXPECT_THAT(faster.out,
                AllOf(HasSubstr("fell from 6.19 s to 710 ms"), HasSubstr("over 16.1 s"),
                      HasSubstr("Largest saving: main.dedupe"),
                      testing::ContainsRegex("% +main.validate"), Not(HasSubstr("Cause"))));
    const auto slower = gateCase("speed-up", {"after.pprof", "before.pprof"});
    EXPECT_EQ(slower.status, 3);
    EXPECT_THAT(slower.out, HasSubstr("Cause: main.dedupe"));
}

// Only parse changed: 762, 1,504 and 329 µs an iteration.
TEST(Gate, ABenchmarkOfTwoFunctionsNeedsItsCounts) {
    const auto unknown =
        gateCase("go-benchmark", {"old.pprof", "new.pprof", "--fail-if-undecided"});
    EXPECT_EQ(unknown.status, 4);
    EXPECT_THAT(unknown.out,
                AllOf(HasSubstr("bench.parse costs more"), HasSubstr("bench.encode costs less"),
                      HasSubstr("--base-count")));

    const auto slower = gateCase("go-benchmark", {"old.pprof", "new.pprof", "--base-count", "4022",
                                                  "--new-count", "new.txt"});
    EXPECT_EQ(slower.status, 3);
    EXPECT_THAT(slower.out, testing::ContainsRegex("Cause: [^ ]*bench.parse"));
    const auto faster = gateCase("go-benchmark", {"old.pprof", "fast.pprof", "--base-count",
                                                  "old.txt", "--new-count", "fast.txt"});
    EXPECT_EQ(faster.status, 0);
    EXPECT_THAT(faster.out, testing::ContainsRegex("Largest saving: [^ ]*bench.parse"));
}

TEST(Gate, EqualProfilesPassHoweverTheyAreWritten) {
    const std::pair<std::string, std::vector<std::string>> pairs[] = {
        {"sampling-rates", {"rate20.json", "rate100.json"}},
        {"sampling-rates", {"rate20.json", "rate100.json", "--per", "second"}},
        {"folded-weights-not-counts", {"counts-base.folded", "counts-new.folded"}},
        {"folded-weights-not-counts", {"periods-base.folded", "periods-new.folded"}},
        {"folded-weights-not-counts", {"austin-base.folded", "austin-new.folded"}},
        {"folded-lambda", {"base.folded", "new.folded"}}};
    for (const auto& [name, words] : pairs) {
        const auto finished = gateCase(name, words);
        EXPECT_EQ(finished.status, 0) << words[0];
        EXPECT_THAT(finished.out, HasSubstr("No significant change")) << words[0];
    }
}

TEST(Gate, AThresholdIsAShareOfTheBasesTotal) {
    const TempDir folder;
    folder.write("a", "main;parse 90001\nmain;<b>|price 10001\n");
    folder.write("b", "main;parse 90001\nmain;<b>|price 20001\n");
    folder.write("c", "main;parse 90001\nmain;<b>|price 11001\n");
    EXPECT_EQ(gateIn(folder.path(), {"a", "b", "--threshold", "11%"}).status, 0);
    EXPECT_EQ(gateIn(folder.path(), {"a", "c"}).status, 0);
    EXPECT_EQ(gateIn(folder.path(), {"a", "c", "--threshold", "0.5%"}).status, 3);
    EXPECT_EQ(gateIn(folder.path(), {"a", "b", "--threshold", "9"}).status, 2);

    const auto failed = gateIn(folder.path(), {"a", "b", "--threshold", "9%", "--markdown"});
    EXPECT_EQ(failed.status, 3);
    EXPECT_THAT(failed.out, AllOf(HasSubstr("10.0% of the base's total, and the threshold is 9%"),
                                  HasSubstr(R"(| \<b\>\|price |)")));
    EXPECT_THAT(gateIn(folder.path(), {"a", "b", "--csv"}).out,
                HasSubstr("\r\n\"<b>|price\",\"\",10001,20001,10000,"));
}

TEST(Gate, TwoWorkspacesAreTwoSides) {
    const TempDir folder;
    for (const std::string version : {"4.1.9", "4.2.0"})
        ASSERT_EQ(run({"sh", "-c", R"("$0" import -w "$1" "$2"/checkout-"$3".*)",
                       spanfireCommand({})[0], folder / version, demoDir(), version})
                      .status,
                  0);
    const auto finished = gateIn(folder.path(), {"4.1.9", "4.2.0"});
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.out, AllOf(HasSubstr("600 requests"), HasSubstr("Cause: matchPromo")));
}

} // namespace
} // namespace spanfire::test
