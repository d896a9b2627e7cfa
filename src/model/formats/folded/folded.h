#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// Folded stacks: "main;work 12", one stack a line.
namespace spanfire::formats::folded {

bool recognize(std::string_view head);
/// A differential file, "main;work 12 15", gives the types `base_samples` and `samples`.
void read(Input& input, ReadContext& context);
/// For a sender that is known to write one count a line: gives just the type `samples`.
void readCounts(Input& input, ReadContext& context);

} // namespace spanfire::formats::folded
