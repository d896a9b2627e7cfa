#pragma once

#include "bench/timed_window.h"

#include <string>
#include <vector>

/// What a user does to the window, with the seconds that each step takes.
namespace spanfire::bench {

/// Clicks by turns on a trace in the Spans table and on one of its spans in the timeline.
std::vector<double> timeClicks(TimedWindow& app);

/// Zooms and pans the view's canvas with the wheel.
std::vector<double> timeRepaints(TimedWindow& app, const QString& view);

/// Jumps about in the view's rows, so that all of those in sight are painted anew.
std::vector<double> timeScrolling(TimedWindow& app, const QString& view);

/// Makes the timeline show two traces.
void alignShownTraceWithItself(TimedWindow& app);

/// Until a flame graph of the sources has been painted, whether a first one or the view's.
double timeFirstFlame(TimedWindow& app, const std::vector<std::string>& sources);

/// The longest stall until the sources are read and every view shows them.
double timeImportStall(TimedWindow& app, const std::vector<std::string>& sources);

/// The same while another process sends these files, which hold that many samples, to the window's
/// receiver.
double timeIngestStall(TimedWindow& app, const std::vector<std::string>& files,
                       std::size_t samples);

std::size_t samplesShown(TimedWindow& app);

} // namespace spanfire::bench
