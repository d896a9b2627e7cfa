#pragma once

#include "model/answers/saved/saved_view.h"
#include "views/state/app_state.h"

namespace spanfire::views {

answers::SavedView currentView(AppState& state);
/// One step of history.
void showView(AppState& state, const answers::SavedView& view);

/// The shell command that opens the window's data on this view.
std::string commandShowing(const AppState& state, const answers::SavedView& view);

/// The view in a line of words, as its chips have them.
QString describeView(const query::Dataset& data, const answers::SavedView& view);

/// The notes as a section of Markdown that can follow the findings; empty if there are none.
QString notesReport(const AppState& state);

} // namespace spanfire::views
