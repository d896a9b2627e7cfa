#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/reading.h"

#include <string_view>

/// Java Flight Recorder files, from the JDK and from the profilers built on async-profiler.
namespace spanfire::formats::jfr {

bool recognize(std::string_view head);
void read(Input& input, Reading& reading);

} // namespace spanfire::formats::jfr
