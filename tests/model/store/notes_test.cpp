#include "model/ingest/rebuild.h"
#include "model/store/notes.h"
#include "model/store/workspace_file.h"

namespace spanfire::test {
namespace {

using store::Note;
using testing::ElementsAre;

class NotesInAFile : public WorkspaceFile {
protected:
    static Result<void> write(Workspace& workspace, const Note& note) {
        return store::writeNotes(workspace, {.notes = {{note.id, note}}});
    }
    static std::vector<Note> notesIn(const fs::path& file) {
        return must(store::readNotes(*must(Workspace::open(file, Access::Read)))).all;
    }

    Note first{7, 1, "Slow since 4.2.0\n\"ünïcode\"", {"--focus", std::string("a\0b", 3), ""}};
    Note second{3, 2, "Only with a promo code", {}};
};

TEST_F(NotesInAFile, AReaderWritesThemWithoutReadingItsDataAgain) {
    storeBatches(open(Access::Write), {everySignal()});
    const auto reader = open(Access::Read);
    const auto before = must(reader->snapshot());
    must(write(*reader, second));
    must(write(*reader, first));
    EXPECT_EQ(must(reader->snapshot()), before);
    EXPECT_THAT(notesIn(path), ElementsAre(first, second));

    must(store::writeNotes(*reader, {.notes = {{first.id, std::nullopt}}, .lastView = first.view}));
    EXPECT_THAT(notesIn(path), ElementsAre(second));
    EXPECT_EQ(must(store::readNotes(*open(Access::Read))).lastView, first.view);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1) << "side files are left";
}

TEST_F(NotesInAFile, TheyAreWrittenBesideAReceiverAndOutliveRetentionRebuildingAndCopies) {
    const auto writer = open(Access::Write);
    writer->setRetention({.maxBytes = 200'000});
    {
        ingest::Ingest ingest(writer);
        must(write(*open(Access::Read), first));
        for (int round = 0; writer->dropped().segments == 0; ++round)
            receiveBatch(ingest, everySignal(round, 1000));
    }
    must(write(*writer, second));
    must(ingest::rebuild(*writer, {}));
    must(writer->saveAs(folder / "copy"));
    EXPECT_THAT(notesIn(path), ElementsAre(first, second));
    EXPECT_THAT(notesIn(folder / "copy"), ElementsAre(first, second));
}

TEST_F(NotesInAFile, ImportingAWorkspaceBringsThemOnceAndKeepsTheTargetsOwnWords) {
    must(write(*open(Access::Write), first));
    must(write(*open(Access::Write), second));
    ingest::Ingest ingest(must(Workspace::open(folder / "target", Access::Write)));
    second.text = "edited in the target";
    must(write(ingest.workspace(), second));
    const std::vector<ingest::Input> inputs{{path}, {path}};
    EXPECT_THAT(ingest::importInputs(ingest, inputs).errors, testing::IsEmpty());
    EXPECT_THAT(notesIn(folder / "target"), ElementsAre(first, second));
}

TEST_F(NotesInAFile, ReadingLeavesAnEarlierFormatAloneAndWritingMigratesIt) {
    for (const auto* name : {"format-1.spanfire", "format-2.spanfire"}) {
        SCOPED_TRACE(name);
        const auto stored = readAll(sourceDir() / "tests/data" / name);
        folder.write("work.spanfire", stored);
        const auto reader = open(Access::Read);
        EXPECT_TRUE(must(store::readNotes(*reader)).needsMigration);
        EXPECT_TRUE(readAll(path) == stored);
        must(write(*reader, first));
        EXPECT_THAT(notesIn(path), ElementsAre(first));
        EXPECT_EQ(must(reader->snapshot())->spans.size(), 6080U);
    }
}

TEST_F(NotesInAFile, AMigrationThatFailsLeavesTheEarlierFormatAndCanBeTriedAgain) {
    fs::copy_file(sourceDir() / "tests/data/format-1.spanfire", path);
    alter("CREATE TABLE last_view (x)"); // In the way of a later step.
    const auto reader = open(Access::Read);
    EXPECT_FALSE(write(*reader, first));
    EXPECT_TRUE(must(store::readNotes(*reader)).needsMigration);
    EXPECT_EQ(must(reader->snapshot())->spans.size(), 6080U);
    alter("DROP TABLE last_view");
    must(write(*reader, first));
    EXPECT_THAT(notesIn(path), ElementsAre(first));
}

TEST_F(NotesInAFile, AFileThatIsGoneOrDamagedSaysSo) {
    must(write(*open(Access::Write), first));
    const auto reader = open(Access::Read);
    alter("UPDATE note SET text = substr(text, 1, length(text) - 1)");
    EXPECT_THAT(errorOf(store::readNotes(*reader)), HasSubstr("damaged"));
    fs::remove(path);
    EXPECT_THAT(errorOf(write(*reader, second)), HasSubstr("moved or deleted"));
    EXPECT_FALSE(fs::exists(path));
}

} // namespace
} // namespace spanfire::test
