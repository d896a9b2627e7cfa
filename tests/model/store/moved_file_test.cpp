#include "model/store/notes.h"
#include "model/store/schema.h"
#include "model/store/workspace_file.h"
#include "support/process.h"
#include "support/waiting.h"

#include <unistd.h>

/// What people do to a workspace's file: copy, move, replace and delete it.
namespace spanfire::test {
namespace {

class MovedFile : public WorkspaceFile {
protected:
    static std::size_t spansIn(const fs::path& file) {
        return must(must(Workspace::open(file, Access::Read))->snapshot())->spans.size();
    }

    /// Opening and closing the file here would cost this process its locks.
    static void copyInAnotherProcess(const fs::path& from, const fs::path& to) {
        ASSERT_EQ(run({"cp", from, to}).status, 0);
    }

    /// What a writer leaves that dies right after its commit: the second span is in the log only.
    void leaveCrashed(const fs::path& to) {
        storeBatches(open(Access::Write), {everySignal(0)});
        const auto blocker = must(store::Database::open(path, store::Database::Mode::Write));
        const auto writer = open(Access::Write);
        blocker->script("BEGIN; SELECT * FROM state"); // Keeps the log from being merged.
        storeBatches(writer, {everySignal(1)});
        copyInAnotherProcess(path, to);
        copyInAnotherProcess(path.string() + "-wal", to.string() + "-wal");
    }

    static std::string errorOfStoring(const std::shared_ptr<Workspace>& workspace, int round) {
        Result<store::Receipt> receipt;
        must(ingest::Ingest(workspace).offer(everySignal(round),
                                             [&](const auto& outcome) { receipt = outcome; }));
        return errorOf(receipt);
    }

    fs::path other = folder / "other.spanfire";
};

/// Takes away this thread's right to write a folder, also if it is root's.
class ReadOnlyFolder {
public:
    explicit ReadOnlyFolder(fs::path folder) : folder_(std::move(folder)) {
        constexpr uid_t kNobody = 65534;
        fs::permissions(folder_, fs::perms{0555});
        if (geteuid() == 0 && seteuid(kNobody) != 0)
            throw std::runtime_error("cannot give up root");
    }
    ReadOnlyFolder(const ReadOnlyFolder&) = delete;
    ReadOnlyFolder& operator=(const ReadOnlyFolder&) = delete;
    ~ReadOnlyFolder() {
        EXPECT_EQ(seteuid(getuid()), 0);
        fs::permissions(folder_, fs::perms::owner_all);
    }

private:
    fs::path folder_;
};

TEST_F(MovedFile, TheMainFileAloneSoonHoldsEveryCommit) {
    const auto writer = open(Access::Write);
    storeBatches(writer, {everySignal()});
    waitUntil([&] {
        copyInAnotherProcess(path, other);
        const auto copy = Workspace::open(other, Access::Read).and_then([](const auto& opened) {
            return opened->snapshot();
        });
        return copy && (*copy)->spans.size() == 1;
    });
    EXPECT_EQ(spansIn(other), 1U);
}

TEST_F(MovedFile, ReadingMergesADeadWritersLog) {
    leaveCrashed(other);
    copyInAnotherProcess(other, folder / "before");
    ASSERT_EQ(spansIn(folder / "before"), 1U);
    EXPECT_EQ(spansIn(other), 2U);
    EXPECT_FALSE(fs::exists(other.string() + "-wal"));
    copyInAnotherProcess(other, folder / "after");
    EXPECT_EQ(spansIn(folder / "after"), 2U);
}

TEST_F(MovedFile, ACrashedWritersLogIsNotAppliedToAnotherWorkspaceOfThatName) {
    leaveCrashed(other);
    storeBatches(open(Access::Write), {everySignal(2), everySignal(3, 9000)});
    copyInAnotherProcess(path, other);
    EXPECT_EQ(spansIn(other), 4U);
    EXPECT_EQ(must(must(Workspace::open(other, Access::Write))->snapshot())->spans.size(), 4U);
}

TEST_F(MovedFile, AReadOnlyFolderIsReadWholeWithOrWithoutALog) {
    const auto crashed = folder / "crashed ?#%.spanfire";
    leaveCrashed(crashed);
    alter("PRAGMA journal_mode = WAL");
    const ReadOnlyFolder readOnly(folder.path());
    EXPECT_EQ(spansIn(path), 2U);
    EXPECT_EQ(spansIn(crashed), 2U);
    EXPECT_THAT(errorOf(store::writeNotes(*open(Access::Read), {.lastView = store::ViewFlags{}})),
                HasSubstr("read-only"));
}

TEST_F(MovedFile, EveryFormatIsReadWholeInAReadOnlyFolderAndRefusesANoteUntouched) {
    for (std::uint32_t format = 1; format <= store::kFormatVersion; ++format) {
        SCOPED_TRACE(format);
        const auto stored =
            readAll(sourceDir() / fmt::format("tests/data/format-{}.spanfire", format));
        folder.write("other.spanfire", stored);
        const ReadOnlyFolder readOnly(folder.path());
        const auto reader = must(Workspace::open(other, Access::Read));
        const auto note = store::newNote("words", {});
        EXPECT_THAT(errorOf(store::writeNotes(*reader, {.notes = {{note.id, note}}})),
                    HasSubstr("read-only"));
        EXPECT_EQ(must(reader->snapshot())->spans.size(), 6080U);
        EXPECT_EQ(must(store::readNotes(*reader)).needsMigration, format < 3);
        EXPECT_TRUE(readAll(other) == stored);
    }
}

TEST_F(MovedFile, ARenamedWorkspaceIsWholeLockedAndTakesNothingUntilItIsBack) {
    const auto writer = open(Access::Write);
    storeBatches(writer, {everySignal(0)});
    fs::rename(path, other);
    EXPECT_THAT(errorOfStoring(writer, 1), HasSubstr("moved or deleted"));
    EXPECT_TRUE(writer->writeFailure());
    EXPECT_EQ(spansIn(other), 1U);
    EXPECT_THAT(errorOf(Workspace::open(other, Access::Write)), HasSubstr("under another name"));
    EXPECT_THAT(errorOf(must(Workspace::temporary())->saveAs(other)), HasSubstr("being written"));

    fs::rename(other, path);
    storeBatches(writer, {everySignal(1)});
    EXPECT_FALSE(writer->writeFailure());
    EXPECT_EQ(spansIn(path), 2U);
}

TEST_F(MovedFile, AHardLinkDoesNotGetPastTheLock) {
    const auto writer = open(Access::Write);
    fs::create_hard_link(path, other);
    EXPECT_THAT(errorOf(Workspace::open(other, Access::Write)), HasSubstr("under another name"));
}

TEST_F(MovedFile, ADeletedWorkspaceTakesNothingAndCanStillBeSaved) {
    const auto writer = open(Access::Write);
    storeBatches(writer, {everySignal(0)});
    fs::remove(path);
    EXPECT_THAT(errorOfStoring(writer, 1), HasSubstr("moved or deleted"));
    EXPECT_THAT(errorOf(writer->saveAs(path)), HasSubstr("another name"));
    must(writer->saveAs(other));
    EXPECT_EQ(spansIn(other), 1U);
}

TEST_F(MovedFile, DeletingTheLogLosesNothing) {
    const auto writer = open(Access::Write);
    storeBatches(writer, {everySignal(0)});
    fs::remove(path.string() + "-wal");
    storeBatches(writer, {everySignal(1)});
    copyInAnotherProcess(path.string() + "-wal", other.string() + "-wal");
    copyInAnotherProcess(path, other);
    EXPECT_EQ(spansIn(other), 2U);
}

TEST_F(MovedFile, AWorkspaceCopiedOverAnOpenOneIsNeitherWrittenToNorMixedWithIt) {
    storeBatches(must(Workspace::open(other, Access::Write)), {everySignal(7), everySignal(8)});
    auto writer = open(Access::Write);
    storeBatches(writer, {everySignal(0)});
    waitUntil([&] { return fs::file_size(path.string() + "-wal") == 0; });
    copyInAnotherProcess(other, path);
    EXPECT_THAT(errorOfStoring(writer, 1), HasSubstr("overwritten"));
    writer.reset();
    EXPECT_TRUE(readAll(path) == readAll(other));
}

TEST_F(MovedFile, AReaderShowsTheWorkspaceThatTookItsFilesPlace) {
    for (const std::string command : {"mv", "cp"}) {
        fs::remove(path);
        storeBatches(open(Access::Write), {everySignal(0)});
        fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
        const auto reader = open(Access::Read);
        must(reader->snapshot());
        storeBatches(must(Workspace::open(other, Access::Write)), {everySignal(5)});
        ASSERT_EQ(run({command, other, path}).status, 0);
        EXPECT_EQ(contentOf(*must(reader->snapshot()), 0), contentOf(everySignal(5))) << command;
    }
}

TEST_F(MovedFile, ASavedCopyOfALiveWorkspaceIsOnePlainFile) {
    const auto writer = open(Access::Write);
    storeBatches(writer, {everySignal(0)});
    fs::create_directory(folder / "out");
    const auto copy = must(open(Access::Read)->temporaryCopy());
    storeBatches(copy, {everySignal(0), everySignal(1)});
    must(copy->saveAs(folder / "out/copy"));
    must(writer->saveAs(folder / "out/direct"));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / "out"), {}), 2);
    for (const auto& [name, spans] : {std::pair("out/copy", 2U), {"out/direct", 1U}}) {
        EXPECT_EQ(readAll(folder / name)[18], 1) << "it is in WAL mode";
        EXPECT_EQ(spansIn(folder / name), spans);
    }
}

} // namespace
} // namespace spanfire::test
