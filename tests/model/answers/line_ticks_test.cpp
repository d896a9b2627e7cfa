#include "model/answers/answering.h"

namespace spanfire::test {
namespace {

/// `work` starts on line 10. `a` and `b` call it, and under `b` it calls itself and then `leaf`.
std::string cpuprofile(bool withTicks) {
    const auto node = [&](int id, const char* name, int line, const char* children,
                          const char* ticks = "") {
        return fmt::format(
            R"({{"id":{},"callFrame":{{"functionName":"{}","url":"w.js","lineNumber":{}}},)"
            R"("children":[{}],"positionTicks":[{}]}})",
            id, name, line - 1, children, withTicks ? ticks : "");
    };
    return fmt::format(R"({{"nodes":[{},{},{},{},{},{},{}],"startTime":0,"endTime":8,)"
                       R"("samples":[4,4,4,5,6,6,7],"timeDeltas":[1,1,1,1,1,1,1]}})",
                       node(1, "(root)", 0, "2,3"), node(2, "a", 1, "4"), node(3, "b", 5, "5"),
                       node(4, "work", 10, "", R"({"line":11,"ticks":2},{"line":12,"ticks":1})"),
                       node(5, "work", 10, "6", R"({"line":13,"ticks":1},{"line":"x","ticks":-4})"),
                       node(6, "work", 10, "7", R"({"line":10,"ticks":1},{"line":11,"ticks":1})"),
                       node(7, "leaf", 20, "", R"({"line":21,"ticks":1})"));
}

/// "line:self/total ..."
std::string linesOfWork(const query::Dataset& data, Words words) {
    words.insert(words.begin(), {"lines", "--function", "work", "--type", "samples"});
    simdjson::dom::parser parser;
    std::string text;
    const simdjson::dom::array rows = parser.parse(jsonAt(data, words, "/lines"));
    for (const auto row : rows)
        text += fmt::format("{}:{}/{} ", std::int64_t(row["line"]), std::int64_t(row["self"]),
                            std::int64_t(row["total"]));
    return text;
}

TEST(LineTicks, DivideEachStacksSelfCostAmongItsLines) {
    const TempDir folder;
    const auto data = datasetOfFile(folder.write("p", cpuprofile(true)));
    EXPECT_EQ(linesOfWork(*data, {}), "11:3/3 10:1/1 12:1/1 13:1/1 ");
    EXPECT_EQ(linesOfWork(*data, {"--focus", "^a$"}), "11:2/2 12:1/1 ");
    EXPECT_EQ(linesOfWork(*data, {"--hide", "leaf"}), "11:3/3 10:2/2 12:1/1 13:1/1 ");
}

TEST(LineTicks, AreNoPartOfAProfilesIdentity) {
    const TempDir folder;
    folder.write("with", cpuprofile(true));
    folder.write("without", cpuprofile(false));
    EXPECT_EQ(totalOf(*datasetOfFile(folder.path()), {"--type", "samples"}), 7);
}

} // namespace
} // namespace spanfire::test
