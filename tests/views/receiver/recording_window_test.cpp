#include "gui/program_control.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "views/harness/window_test.h"
#include "views/receiver/run_dialog.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

namespace spanfire::test {
namespace {

class RunFromWindow : public WindowTest {
protected:
    RunFromWindow() { program().setSpanfire(spanfireCommand({}).front()); }

    gui::ProgramControl& program() { return gui::ProgramControl::of(window()); }
    QDialog& dialog() { return find<views::RunDialog>(window()); }
    std::string output() { return find<QPlainTextEdit>(dialog()).toPlainText().toStdString(); }

    void enter(const QString& command) {
        trigger(views::ActionId::ReceiverRun);
        find<QLineEdit>(dialog(), "folder").setText(QString::fromStdString(folder.path()));
        find<QLineEdit>(dialog(), "command").setText(command);
        QTest::keyClick(&dialog(), Qt::Key_Return);
    }
};

TEST_F(RunFromWindow, TheRecordingOpensWhileTheProgramRunsAndStopEndsIt) {
    folder.write("spans.binpb", requestOf(reception::Signal::Traces, {.count = 3}));
    enter(
        QString("WHO='<b>you</b>' sh -c 'echo \"hello $WHO\"; \"$0\" send spans.binpb; exec sleep "
                "600' '%1'")
            .arg(QString::fromStdString(spanfireCommand({}).front())));
    waitUntil([&] { return state().data()->spans().size() == 3; });
    EXPECT_TRUE(state().follows());
    EXPECT_THAT(output(), testing::HasSubstr("hello <b>you</b>"));
    EXPECT_TRUE(state().actions().find(views::ActionId::ReceiverPause)->isVisible());

    clickButton("Stop");
    waitUntil([&] { return !program().isRecording(); });
    EXPECT_THAT(textIn(dialog()), testing::HasSubstr("was stopped"));
    EXPECT_EQ(totalsOf(datasetIn(window().session().path()))[0], 3);
}

TEST_F(RunFromWindow, ACommandThatCannotRunSaysWhyAndLeavesWhatIsOpen) {
    open({folder.write("a.folded", "main 1\n")});
    enter("cat a | sort");
    EXPECT_THAT(textIn(dialog()), testing::HasSubstr("need a shell"));
    enter("./no-such-program");
    waitUntil([&] { return !program().isRecording(); });
    settle();
    EXPECT_THAT(textIn(dialog()), testing::HasSubstr("failed with status 127"));
    EXPECT_THAT(output(), testing::HasSubstr("No such file"));
    EXPECT_EQ(window().session().title(), "a.folded");
}

} // namespace
} // namespace spanfire::test
