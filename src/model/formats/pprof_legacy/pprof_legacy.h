#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The formats from before profile.proto, of gperftools, jemalloc, Go's ?debug=1 and Java agents.
namespace spanfire::formats::pprof_legacy {

/// gperftools' binary CPU profile.
bool recognizeCpu(std::string_view head);
void readCpu(Input& input, ReadContext& context);

/// Heap, contention and Go's counts, such as goroutines.
bool recognizeText(std::string_view head);
void readText(Input& input, ReadContext& context);

} // namespace spanfire::formats::pprof_legacy
