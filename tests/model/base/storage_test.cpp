#include "model/base/shared_vector.h"
#include "model/base/staged_file.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <fstream>

namespace spanfire::test {
namespace {

TEST(SharedVector, ACopyNeverChanges) {
    SharedVector<int> original;
    original.makeRoom(8);
    original.append(1);
    auto copy = original;
    original.append(2);
    copy.append(3);
    const auto early = original;
    for (int more = 0; more < 100; ++more)
        original.append(more);
    EXPECT_THAT(std::vector(copy.begin(), copy.end()), testing::ElementsAre(1, 3));
    EXPECT_THAT(std::vector(early.begin(), early.end()), testing::ElementsAre(1, 2));
    EXPECT_EQ(original.size(), 102U);
}

TEST(StagedFile, AnAbandonedWriteLeavesTheOldFileAndNothingElse) {
    const TempDir folder;
    const auto path = folder.write("out", "old");
    {
        const StagedFile staged(path);
        std::ofstream(staged.path()) << "half";
    }
    EXPECT_EQ(readAll(path), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(StagedFile, WritesThroughALinkAndNamesAPathThatFails) {
    const TempDir folder;
    const auto target = folder.write("target", "old");
    std::filesystem::create_symlink(target, folder / "link");
    must(writeFile(folder / "link", "new"));
    EXPECT_EQ(readAll(target), "new");
    EXPECT_THAT(errorOf(writeFile(folder / "missing/out", "x")),
                testing::EndsWith("missing/out: No such file or directory"));
}

} // namespace
} // namespace spanfire::test
