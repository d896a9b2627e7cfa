#include "model/query/asking.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

struct Leaf {
    std::string name;
    std::string file;
    std::int64_t value = 1;
    std::int64_t startLine = 0;
};

/// A profile for each list, in which every function is a stack of its own.
std::shared_ptr<const query::Dataset> profilesOf(const std::vector<std::vector<Leaf>>& profiles) {
    Story story;
    auto& builder = story.builder();
    for (std::int64_t startNs = 0; const auto& leaves : profiles) {
        auto& rows =
            story.profile(std::vector<SampleSpec>(leaves.size()), {.startNs = startNs++}).samples;
        for (std::size_t row = 0; row < leaves.size(); ++row) {
            const auto& leaf = leaves[row];
            const std::vector<data::Line> lines{{builder.intern(data::Function{
                builder.intern(leaf.name), {}, builder.intern(leaf.file), leaf.startLine})}};
            const auto location = builder.intern(data::Location{.lines = builder.intern(lines)});
            rows.stack[row] = builder.intern(data::StackNode{{}, location});
            rows.values[0][row] = leaf.value;
        }
    }
    return datasetOf({story.batch()});
}

using Selves = std::map<std::string, std::int64_t>;

Selves selvesOf(const query::Dataset& data, const Words& words = {}) {
    return foldedOf(data, must(query::selectSamples(data, flags(words))).tree);
}

TEST(FunctionIdentity, FollowsNamesAndFiles) {
    const struct {
        std::string_view what;
        std::vector<std::vector<Leaf>> profiles;
        Selves selves;
    } cases[] = {
        {"tiers",
         {{{"JS:~f /a.js:1", "", 1}, {"JS:*f /a.js:1", "", 2}, {"JS:*f /b.js:1", "", 4}}},
         {{"f /a.js:1", 3}, {"JS:*f /b.js:1", 4}}},
        {"clones", {{{"f", "", 1}, {"f.isra.0", "", 2}}, {{"f.cold", "", 4}}}, {{"f", 7}}},
        {"one spelling", {{{"f.isra.0"}}}, {{"f.isra.0", 1}}},
        {"mangled and not", {{{"_ZN1a1fEi", "", 1}}, {{"a::f", "", 2}}}, {{"a::f", 3}}},
        {"mangled and spelt out",
         {{{"_ZN1a1fEi", "", 1}}, {{"a::f(int)", "", 2}}},
         {{"a::f(int)", 3}}},
        {"overloads",
         {{{"_ZN1a1fEi", "", 1}, {"_ZN1a1fEd", "", 2}, {"_ZN1a1fEd.cold", "", 4}}},
         {{"a::f(int)", 1}, {"a::f(double)", 6}}},
        {"Rust's hashes",
         {{{"a::f::h0123456789abcdef", "", 1}}, {{"_ZN1a1f17hfedcba9876543210E", "", 2}}},
         {{"a::f", 3}}},
        {"two files",
         {{{"init", "db.c", 1}, {"init", "ui.c", 2}}},
         {{"init (db.c)", 1}, {"init (ui.c)", 2}}},
        {"two files in two profiles",
         {{{"init", "db.c", 1}}, {{"init", "ui.c", 2}}},
         {{"init (db.c)", 1}, {"init (ui.c)", 2}}},
        {"two builds", {{{"init", "/ci/1/db.c", 1}}, {{"init", "C:\\me\\db.c", 2}}}, {{"init", 3}}},
        {"two folders in two builds",
         {{{"f", "/x/db/util.c", 1}, {"f", "/x/ui/util.c", 2}},
          {{"f", "/y/z/db/util.c", 4}, {"f", "/y/z/ui/util.c", 8}}},
         {{"f (db/util.c)", 5}, {"f (ui/util.c)", 10}}},
        {"one path spelt twice", {{{"f", "./a.c", 1}, {"f", "a.c", 2}}}, {{"f", 3}}},
        {"one path ends the other",
         {{{"f", "a.py", 1}, {"f", "p/a.py", 2}}},
         {{"f (a.py)", 1}, {"f (p/a.py)", 2}}},
        {"moved between builds",
         {{{"shop.Price", "a.py", 1}}, {{"shop.Price", "b.py", 2}}},
         {{"shop.Price", 3}}},
        {"no file, and headers",
         {{{"f", "a.c", 1},
           {"f", "", 2},
           {"f", "?", 4},
           {"f", "list.h", 8},
           {"f", "/usr/include/c++/12/vector", 16}}},
         {{"f", 31}}},
        {"inlined lines in Go",
         {{{"gc.scan", "mark.go", 1}, {"gc.scan", "bits.go", 2}}},
         {{"gc.scan", 3}}},
        {"two classes",
         {{{"Cart.add", "a.py", 1}, {"Cart.add", "b.py", 2}}},
         {{"Cart.add (a.py)", 1}, {"Cart.add (b.py)", 2}}},
        {"lines of a macro", {{{"a::f", "a.rs", 1}, {"a::f", "macros.rs", 2}}}, {{"a::f", 3}}},
        {"headers of a shared name",
         {{{"f", "db.c", 1, 10},
           {"f", "ui.c", 2, 20},
           {"f", "db.h", 4},
           {"f", "list.h", 8, 20},
           {"f", "", 16}}},
         {{"f (db.c)", 5}, {"f (ui.c)", 10}, {"f", 16}}},
    };
    for (const auto& each : cases)
        EXPECT_EQ(selvesOf(*profilesOf(each.profiles)), each.selves) << each.what;
}

TEST(FunctionIdentity, FiltersTakeTheStoredNameTheShownNameAndTheLabel) {
    const auto data = profilesOf({{{"JS:~f", "", 1},
                                   {"JS:*f", "", 2},
                                   {"_ZN1a1gEi", "", 4},
                                   {"init", "db.c", 8},
                                   {"init", "ui.c", 16}}});
    const std::pair<std::string, std::int64_t> cases[] = {
        {"JS:*f", 2},        {"f", 3},   {"_ZN1a1gEi", 4}, {"a::g", 4}, {"init", 24},
        {"init (ui.c)", 16}, {"db.c", 8}};
    for (const auto& [name, total] : cases)
        EXPECT_EQ(totalOf(*data, {"--focus", query::exactPattern(name)}), total) << name;

    const auto& frames = data->frames();
    EXPECT_EQ(frames.find("JS:*f"), frames.find("f"));
    const auto& init = frames[frames.find("init (ui.c)").value()];
    EXPECT_EQ(init.name, "init");
    EXPECT_EQ(init.file, "ui.c");
}

} // namespace
} // namespace spanfire::test
