#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

/// Java Flight Recorder files, from the JDK and from the profilers built on async-profiler.
namespace spanfire::formats::jfr {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

/// The labels that an event's `contextId` stands for, which Pyroscope keeps outside the recording.
using Contexts = std::map<std::int64_t, std::vector<std::pair<std::string_view, std::string_view>>>;
void readWithContexts(Input& input, ReadContext& context, const Contexts& contexts);

} // namespace spanfire::formats::jfr
