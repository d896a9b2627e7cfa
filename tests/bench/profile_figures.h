#pragma once

#include "bench/timed_window.h"
#include "model/base/json_writer.h"

namespace spanfire::bench {

/// The seconds of each repaint of Threads (closed, and with every flame chart open), Call tree,
/// Breakdown and Source, each as a member of the object. The folder holds the profile and its
/// source.
void timeProfileViews(TimedWindow& app, const std::string& folder, JsonWriter& json);

} // namespace spanfire::bench
