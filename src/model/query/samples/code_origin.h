#pragma once

#include "model/query/samples/frames.h"

#include <string_view>
#include <vector>

namespace spanfire::query {

class Dataset;

/// Where a function comes from, as far as a profile tells.
struct CodePlace {
    std::string_view name;
    std::string_view file;    ///< Empty if unknown. Some profilers put it in the name instead.
    std::string_view library; ///< The path of the binary or shared library; empty if unknown.
};

/// Whether the function belongs to a language's runtime, the system or a dependency. No profile
/// says so outright: this goes by where each ecosystem keeps such code and how it names it.
bool isLibraryCode(const CodePlace& place);

/// Tells the program's own frames from all others. A frame is judged when it is first asked about,
/// so an object serves one thread. The root and frames without a symbol are not the program's own.
class OwnCode {
public:
    explicit OwnCode(const Dataset& data);

    bool operator()(FrameId frame) const;

private:
    enum class Known : std::uint8_t { NotYet, Own, Other };

    bool judge(const Frame& frame) const;

    const Dataset* data_;
    bool hasJavaScript_ = false;
    bool hasJava_ = false;
    mutable std::vector<Known> known_;
};

} // namespace spanfire::query
