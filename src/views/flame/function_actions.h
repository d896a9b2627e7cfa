#pragma once

#include "views/state/app_state.h"

class QMenu;

namespace spanfire::views {

/// The stack that is selected in a view, the outermost caller first; empty if none is.
using SelectedStack = std::function<std::vector<std::string>()>;

/// Focus, ignore and hide the selected function, and copy its stack, while the keyboard is in this
/// widget. Without a stack from the view, that of the shared frame is copied, or else the
/// function's costliest.
void addFunctionActions(AppState& state, QWidget* scope, SelectedStack stack = {});

/// A function on each line, the innermost first as in a stack trace.
void copyStack(AppState& state, const std::vector<std::string>& outermostFirst);

/// For a view's header. It is hidden for data without profiles.
QWidget* hideLibrariesButton(AppState& state);

/// The context menu of the selected function. The caller may add to it.
QMenu* showFunctionMenu(AppState& state, QWidget* scope, QPoint globalPosition);

} // namespace spanfire::views
