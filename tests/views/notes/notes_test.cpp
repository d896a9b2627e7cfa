#include "gui/dock_table.h"
#include "support/datasets.h"
#include "support/process.h"
#include "views/harness/window_test.h"
#include "views/notes/notebook.h"
#include "views/notes/whole_view.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QMessageBox>
#include <QtTest/qtestkeyboard.h>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using views::ActionId;

class Handover : public WindowTest {
protected:
    void openCopyOf(const std::string& fixture) {
        fs::copy_file(sourceDir() / "tests/data" / fixture, path);
        open({path});
    }

    /// Five chips and a comparison, with tabs that are not the usual ones in front.
    answers::SavedView investigate() {
        const auto version = [](const char* name) {
            return query::Selection{.where = {{"service.version", {}, name}}};
        };
        state().compare(analysis::Sides{version("4.1.9"), version("4.2.0"), "old", "new"},
                        {.operation = "applyPricing",
                         .minDurationNs = 1000,
                         .where = {{"service.name", {}, "checkout"}},
                         .hide = {"^with$"}});
        state().selectFrame({"matchPromo", {"computeDiscounts", "matchPromo"}});
        view("operations");
        view("functions");
        return views::currentView(state());
    }

    void addNote(const QString& words) {
        press("N");
        QTest::keyClicks(window().focusWidget(), words);
        press("Return");
    }

    static std::vector<std::string> notesIn(const fs::path& file) {
        std::vector<std::string> texts;
        const auto workspace = must(store::Workspace::open(file, store::Access::Read));
        for (const auto& note : must(store::readNotes(*workspace)).all)
            texts.push_back(note.text);
        return texts;
    }

    /// What the question said that `act` led to; empty if none came.
    std::string answering(QMessageBox::StandardButton answer, const std::function<void()>& act) {
        QString asked;
        QTimer watch;
        QObject::connect(&watch, &QTimer::timeout, [&] {
            if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
                asked = box->text();
                box->button(answer)->click();
            }
        });
        watch.start(1);
        act();
        settle();
        return asked.toStdString();
    }

    const fs::path path = folder / "incident.spanfire";
};

TEST_F(Handover, AWorkspaceReopensWhereItWasLeftAndBackShowsEverything) {
    openCopyOf("format-4.spanfire");
    const auto left = investigate();
    EXPECT_THAT(left.tabs, ElementsAre("operations", "functions"));
    trigger(ActionId::FileClose);
    open({path});
    EXPECT_EQ(toArguments(views::currentView(state())), toArguments(left));
    EXPECT_TRUE(isOnScreen(window(), views::ViewId::Functions));
    trigger(ActionId::GoBack);
    EXPECT_TRUE(views::currentView(state()).showsEverything());
}

TEST_F(Handover, EveryViewIsRaisedFromItsMenuAndComesBackFromASavedView) {
    openDemo();
    const auto& actions = state().actions().all();
    for (const auto& dock : gui::dockTable()) {
        SCOPED_TRACE(dock.name.toStdString());
        const auto entry = std::ranges::find_if(actions, [&](const auto& each) {
            return each.spec.menu == "View/Show" && each.spec.text == dock.title;
        });
        ASSERT_TRUE(entry != actions.end());
        entry->action->trigger();
        settle();
        EXPECT_TRUE(isOnScreen(window(), dock.view));
        const auto flags = toArguments(views::currentView(state()));
        views::showView(state(), {});
        views::showView(state(), must(answers::viewFromArguments(flags)));
        settle();
        EXPECT_TRUE(isOnScreen(window(), dock.view));
    }
}

/// The window of the release that introduced format 3 wrote the file. It is never written again.
TEST_F(Handover, TheNotesAndTheViewOfFormat3KeepTheirMeaning) {
    openCopyOf("format-3-notes.spanfire");
    EXPECT_THAT(notesIn(path), ElementsAre("The parser got slower.\nAsk why.", "All of it"));
    const auto side = [](const char* name) {
        return query::Selection{.where = {{"source", {}, name}}};
    };
    const answers::SavedView noted{.selection = {.hide = {"^run$"}},
                                   .comparison =
                                       analysis::Sides{side("before.folded"),
                                                       side("after.folded"),
                                                       "old",
                                                       "new",
                                                       {analysis::Basis::Work, {10}, {20}}},
                                   .frame = "parse",
                                   .callPath = {"main", "parse"},
                                   .search = "pars|lex",
                                   .tabs = {"tree"},
                                   .shape = {.foldRecursion = true}};
    const auto flags = state().notebook().notes().at(0).view;
    EXPECT_TRUE(must(answers::viewFromArguments(flags)) == noted) << testing::PrintToString(flags);
    EXPECT_EQ(state().frame().name, "parse");
    EXPECT_TRUE(state().comparison() == noted.comparison);
    EXPECT_TRUE(isOnScreen(window(), views::ViewId::Tree));
}

TEST_F(Handover, AGlanceAtAllOfTheDataDoesNotCostTheLastView) {
    openCopyOf("format-4.spanfire");
    const auto left = toArguments(investigate());
    trigger(ActionId::FileClose);
    window().session().notes().skipLastView();
    open({path});
    EXPECT_TRUE(views::currentView(state()).showsEverything());
    trigger(ActionId::FileClose);
    open({path});
    EXPECT_EQ(toArguments(views::currentView(state())), left);
}

TEST_F(Handover, ANoteBringsItsViewBackAndGoesIntoTheReportAndTheSavedFile) {
    openDemo();
    const auto noted = investigate();
    addNote("*All* of it is in <matchPromo>");
    EXPECT_THAT(textIn(view("notes")), HasSubstr("Not saved yet"));
    window().session().saveAs(path);
    trigger(ActionId::GoClear);
    view("timeline");
    EXPECT_THAT(notesIn(path), ElementsAre("*All* of it is in <matchPromo>"));
    EXPECT_THAT(textIn(view("notes")), testing::Not(HasSubstr("Not saved")));

    clickButton("Show");
    auto shown = views::currentView(state());
    std::erase(shown.tabs, "notes");
    EXPECT_EQ(toArguments(shown), toArguments(noted));
    trigger(ActionId::EditCopyReport);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::AllOf(HasSubstr("matchPromo"), HasSubstr("## Notes"),
                               HasSubstr(R"(\*All\* of it is in \<matchPromo\>)"),
                               HasSubstr("--frame matchPromo")));
}

TEST_F(Handover, APlainProfileIsUnsavedOnlyOnceItHasANoteWhichTheReportHolds) {
    open({demoDir() / "pricing.cpu.pprof"});
    EXPECT_EQ(window().windowTitle(), "pricing.cpu.pprof - Spanfire");
    addNote("mostly idle");
    EXPECT_EQ(window().windowTitle(), "pricing.cpu.pprof (not saved) - Spanfire");
    clickButton("Copy report");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("mostly idle"));
}

TEST_F(Handover, NotesAreEditedDeletedAndBroughtBack) {
    openDemo();
    window().session().saveAs(path);
    addNote("slow");
    clickButton("Edit");
    QTest::keyClicks(window().focusWidget(), " since noon");
    clickButton("Save note");
    EXPECT_THAT(notesIn(path), ElementsAre("slow since noon"));
    clickButton("Delete");
    EXPECT_THAT(notesIn(path), testing::IsEmpty());
    clickButton("Undo");
    EXPECT_THAT(notesIn(path), ElementsAre("slow since noon"));
}

TEST_F(Handover, TheCopiedCommandOpensTheSameComparisonAndFrame) {
    openCopyOf("format-4.spanfire");
    auto copied = investigate();
    trigger(ActionId::EditCopyCommand);
    const auto command = QApplication::clipboard()->text().toStdString();
    const auto words = run({"sh", "-c", "printf '%s\\n' " + command}).out;
    std::vector<std::string> flags;
    for (const auto& word : QString::fromStdString(words).split('\n', Qt::SkipEmptyParts).mid(2))
        flags.push_back(word.toStdString());
    copied.callPath.clear();
    EXPECT_TRUE(must(answers::viewFromArguments(flags)) == copied) << command;

    flags.insert(flags.end(), {folder / "copy.spanfire", "--screenshot", folder / "view.png"});
    const auto copy =
        folder.write("copy.spanfire", readAll(sourceDir() / "tests/data/format-4.spanfire"));
    const auto before = readAll(copy);
    const auto finished = run(spanfireCommand(flags));
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_TRUE(readAll(copy) == before) << "a screenshot changed the workspace";
}

TEST_F(Handover, LookingAtAnEarlierFormatLeavesItAloneAndANoteUpgradesIt) {
    openCopyOf("format-2.spanfire");
    const auto stored = readAll(path);
    investigate();
    EXPECT_THAT(textIn(view("notes")), HasSubstr("earlier releases"));
    trigger(ActionId::FileClose);
    EXPECT_TRUE(readAll(path) == stored);

    open({path});
    addNote("seen");
    EXPECT_THAT(notesIn(path), ElementsAre("seen"));
    EXPECT_THAT(textIn(window()), testing::Not(HasSubstr("earlier releases")));
}

TEST_F(Handover, NotesAreWrittenWhileAnotherWriterHoldsTheFileAndOthersNotesAppear) {
    const auto writer = must(store::Workspace::open(path, store::Access::Write));
    ingest::Ingest ingest(writer);
    const ingest::Input input{demoDir() / "pricing.cpu.pprof"};
    ingest::importInputs(ingest, {&input, 1});
    open({path});
    addNote("mine");
    const auto theirs = store::newNote("theirs", {});
    must(store::writeNotes(*writer, {.notes = {{theirs.id, theirs}}}));
    waitUntil([&] { return state().notebook().notes().size() == 2; });
    EXPECT_THAT(notesIn(path), ElementsAre("mine", "theirs"));
}

TEST_F(Handover, SavingAddedDataKeepsTheNotesThatOthersWroteMeanwhile) {
    openDemo();
    window().session().saveAs(path);
    open({folder.write("more.folded", "main;work 3\n")});
    const auto theirs = store::newNote("theirs", {});
    must(store::writeNotes(*must(store::Workspace::open(path, store::Access::Read)),
                           {.notes = {{theirs.id, theirs}}}));
    addNote("mine");
    trigger(ActionId::FileSave);
    EXPECT_THAT(notesIn(path), ElementsAre("theirs", "mine"));
}

TEST_F(Handover, ANoteThatTheFileCannotTakeIsAnnouncedAndKeptForACopy) {
    openCopyOf("format-2.spanfire");
    fs::remove(path);
    addNote("precious");
    EXPECT_THAT(textIn(window()), HasSubstr("Your notes are only in this window"));
    EXPECT_THAT(answering(QMessageBox::Cancel, [&] { window().close(); }),
                HasSubstr("notes are not saved"));
    EXPECT_TRUE(window().isVisible());

    window().session().saveAs(folder / "copy.spanfire");
    settle();
    EXPECT_THAT(notesIn(folder / "copy.spanfire"), ElementsAre("precious"));
    EXPECT_THAT(textIn(window()), testing::Not(HasSubstr("only in this window")));
    EXPECT_EQ(answering(QMessageBox::Cancel, [&] { trigger(ActionId::FileClose); }), "");
}

TEST_F(Handover, OpeningSomethingElseAsksBeforeItDropsANoteThatIsBeingTyped) {
    openDemo();
    press("N");
    QTest::keyClicks(window().focusWidget(), "half a thought");
    const auto openOther = [&] { open({demoDir() / "pricing.cpu.pprof"}); };
    EXPECT_THAT(answering(QMessageBox::Cancel, openOther), HasSubstr("notes are not saved"));
    EXPECT_EQ(state().notebook().notes().at(0).text, "half a thought");
    answering(QMessageBox::Discard, openOther);
    EXPECT_TRUE(state().notebook().notes().empty());
}

} // namespace
} // namespace spanfire::test
