#pragma once

#include "views/state/app_state.h"

#include <QStringList>

namespace spanfire::views {

/// The program and its arguments for a command such as `code --goto %f:%l`. The command is split
/// into words before `%f` and `%l` are filled in, and no shell reads it, so a file's name is only
/// ever part of an argument. Without `%f`, the file comes last.
QStringList editorArguments(const QString& command, const QString& file, std::int64_t line);

/// With the user's command, else with a well-known editor that is installed. If there is neither,
/// it asks for the command first. The path must be absolute.
void openInEditor(AppState& state, QWidget* parent, const QString& file, std::int64_t line);

/// Asks for the command and keeps it in the user's settings; then calls `done`, if it is set.
void askForEditor(QWidget* parent, const std::function<void()>& done = {});

} // namespace spanfire::views
