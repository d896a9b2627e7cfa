#pragma once

#include "model/formats/io/lines.h"

#include <functional>
#include <string>

namespace spanfire::formats::perf_script {

/// The lines that belong to samples: no blank ones, comments or annotations, and none of perf's own
/// messages. With `2>&1` such a message lands wherever the output's buffer ended, mostly in the
/// middle of a line, and that line is put together again.
class ScriptLines {
public:
    using OnMessage = std::function<void(std::string_view)>;

    explicit ScriptLines(Input& input, OnMessage onMessage = {})
        : lines_(input), onMessage_(std::move(onMessage)) {}

    /// The view lasts until the next call.
    std::optional<std::string_view> next();
    /// Whether a blank line, or the start of the file, came before the line last returned.
    bool afterBlank() const { return afterBlank_; }
    const Lines& source() const { return lines_; }

private:
    std::optional<std::string_view> nextOutsideMessages();

    Lines lines_;
    OnMessage onMessage_;
    std::string interrupted_; ///< The start of a line, before a message.
    std::string joined_;
    std::optional<std::string_view> ahead_;
    bool afterBlank_ = false;
    bool started_ = false;
};

} // namespace spanfire::formats::perf_script
