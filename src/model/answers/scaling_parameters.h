#pragma once

#include "model/analysis/compare/basis.h"
#include "model/answers/parameters.h"

namespace spanfire::answers {

/// A number above zero, or the path of a file with the output of `go test -bench`.
Result<analysis::WorkCount> readWorkCount(std::string_view text);

/// `--per`, `--base-count` and `--new-count`.
Parameters scalingParameters(analysis::Scaling& scaling);

} // namespace spanfire::answers
