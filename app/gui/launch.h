#pragma once

#include "model/answers/saved/saved_view.h"
#include "model/ingest/demos.h"
#include "model/ingest/import.h"
#include "model/reception/settings.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// Opening the window, for the command line, which knows no Qt.
namespace spanfire::gui {

struct Launch {
    std::vector<std::string> sources;
    const ingest::Demo* demo = nullptr; ///< Opened in place of sources.
    ingest::ImportOptions import;
    answers::SavedView view;
    bool skipsLastView = false;
    std::string sourceFolder;
    std::string screenshot;
    int width = 0; ///< Zero for the remembered size.
    int height = 0;
    std::string theme; ///< "system", "light" or "dark"; empty for the remembered one.
    bool follow = false;
    bool listen = false;
    reception::Settings receiver;
    /// Gets the addresses that were taken, each time that listening starts.
    std::function<void(const reception::Settings&)> onListening;
    /// Gets what went wrong with an input, which the window shows too.
    std::function<void(const Error&)> onError;
};

/// The names in `dockTable`, in its order.
inline constexpr std::string_view kViewNames[] = {
    "strip",  "entities", "timeline",  "spans",    "operations", "logs",
    "map",    "flame",    "functions", "tree",     "threads",    "breakdown",
    "source", "compare",  "query",     "findings", "details",    "notes"};

/// Returns when the window is closed, or its screenshot is saved. Fails if there is no display.
Result<void> launch(const Launch& options);

} // namespace spanfire::gui
