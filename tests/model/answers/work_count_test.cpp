#include "model/answers/scaling_parameters.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::answers {
namespace {

TEST(WorkCount, ABenchmarksRepeatsAddUpHoweverItsOutputWasSaved) {
    const test::TempDir folder;
    const std::string output = "goos: linux\r\n"
                               "BenchmarkParse-2   \t 4000\t 500000 ns/op\t 16 B/op\r\n"
                               "BenchmarkParse-2   \tloading the index\r\n"
                               "    1000\t 1000000 ns/op\r\nPASS\r\n";
    std::string wide = "\xff\xfe";
    for (const char letter : output)
        wide += {letter, '\0'};
    for (const auto& bytes : {output, wide})
        EXPECT_EQ(test::must(readWorkCount(folder.write("bench.txt", bytes).native())),
                  (analysis::WorkCount{5000, 3}));
}

TEST(WorkCount, SaysWhyItIsNone) {
    const test::TempDir folder;
    const std::pair<std::string, std::string> cases[] = {
        {"0", "not a number above 0"},
        {"-3", "not a number above 0"},
        {folder / "missing", "No such file"},
        {folder.write("failed", "FAIL\n"), "no line like"},
        {folder.write("two", "BenchmarkA 1 2 ns/op\nBenchmarkB 1 2 ns/op\n"),
         "both BenchmarkA and BenchmarkB"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(test::errorOf(readWorkCount(text)), testing::HasSubstr(message));
}

} // namespace
} // namespace spanfire::answers
