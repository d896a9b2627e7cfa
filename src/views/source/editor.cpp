#include "views/source/editor.h"

#include <QInputDialog>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>

namespace spanfire::views {
namespace {

constexpr auto kEditorSetting = "editor";
constexpr const char* kKnownEditors[] = {
    "code --goto %f:%l",   "codium --goto %f:%l",      "zed %f:%l",
    "subl %f:%l",          "idea --line %l %f",        "clion --line %l %f",
    "goland --line %l %f", "qtcreator -client %f:%l",  "kate --line %l %f",
    "gedit +%l %f",        "gnome-text-editor +%l %f", "gvim +%l %f",
    "emacs +%l %f"};

/// Empty if none is set and no known editor is installed.
QString editorCommand() {
    if (auto chosen = QSettings().value(kEditorSetting).toString().trimmed(); !chosen.isEmpty())
        return chosen;
    for (const QString command : kKnownEditors)
        if (!QStandardPaths::findExecutable(command.section(' ', 0, 0)).isEmpty())
            return command;
    return {};
}

void startEditor(AppState& state, QWidget* parent, const QString& file, std::int64_t line) {
    auto words = editorArguments(editorCommand(), file, line);
    if (words.isEmpty())
        return;
    const auto program = words.takeFirst();
    if (QProcess::startDetached(program, words))
        return state.tell("Opened in " + program);
    state.notify({.level = Notice::Level::Error,
                  .text = "The editor “" + program + "” could not be started.",
                  .choices = {{"Choose another…", [parent] { askForEditor(parent); }}},
                  .id = "editor"});
}

} // namespace

QStringList editorArguments(const QString& command, const QString& file, std::int64_t line) {
    auto words = QProcess::splitCommand(command);
    if (words.isEmpty())
        return words;
    if (!words.mid(1).join(' ').contains("%f"))
        words.append("%f");
    // The file goes in last, since its name may hold "%l". It is never the program.
    for (auto word = words.begin() + 1; word != words.end(); ++word)
        word->replace("%l", QString::number(line)).replace("%f", file);
    return words;
}

void openInEditor(AppState& state, QWidget* parent, const QString& file, std::int64_t line) {
    const auto start = [&state, parent, file, line] { startEditor(state, parent, file, line); };
    editorCommand().isEmpty() ? askForEditor(parent, start) : start();
}

void askForEditor(QWidget* parent, const std::function<void()>& done) {
    auto* ask = new QInputDialog(parent->window());
    ask->setAttribute(Qt::WA_DeleteOnClose);
    ask->setWindowTitle("Editor");
    ask->setLabelText("The command that opens a file (%f) at a line (%l), such as\n"
                      "code --goto %f:%l\nxterm -e vim +%l %f");
    ask->setTextValue(editorCommand());
    QObject::connect(ask, &QInputDialog::textValueSelected, parent, [done](const QString& command) {
        QSettings().setValue(kEditorSetting, command);
        if (done)
            done();
    });
    ask->open();
}

} // namespace spanfire::views
