#pragma once

#include "model/analysis/explain/findings.h"
#include "views/state/app_state.h"

namespace spanfire::views {

/// The whole of a finding, with its advice and the commands that reproduce it.
DetailsPage findingPage(AppState& state, const analysis::Finding& finding);

/// The SOURCE arguments for commands. A demo has none, but is a folder of the source tree too.
std::vector<std::string> commandSources(const AppState& state);

std::vector<DetailsRow> adviceRows(const std::vector<analysis::Advice>& advice);

/// Where advice tells senders to export to: this window's receiver, or where it would listen.
std::string adviceEndpoint(const AppState& state);

} // namespace spanfire::views
