#pragma once

#include "model/formats/read.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::test {

/// Values by stack. A stack reads "root;...;leaf", an inlined call "outer+inner", and a frame
/// without a name "0xADDRESS".
using Stacks = std::map<std::string, std::int64_t>;

/// All that a file gave.
struct Loaded {
    std::vector<data::Batch> batches;
    std::vector<std::string> errors;
    std::vector<std::string> warnings; ///< The report's and the batches'.

    /// Totals by "type:unit".
    std::map<std::string, std::int64_t> totals() const;
    /// Of a "type:unit"; by default of each profile's first type.
    Stacks stacks(std::string_view type = {}) const;
    /// Values of each profile's first type, by span id in hex.
    std::map<std::string, std::int64_t> bySpan() const;
    /// The same by an attribute's value.
    std::map<std::string, std::int64_t> byAttribute(std::string_view key) const;
    std::vector<std::string> spanNames() const;

    /// These expect exactly one batch, and one profile in it.
    const data::Batch& batch() const;
    const data::Profile& profile() const;
    std::string_view text(data::StringId id) const { return batch().dictionary[id]; }
    /// "key=value", with the unit after a space, joined by ", ".
    std::string describe(data::AttributesId set) const;
};

Result<Loaded> tryLoad(std::string_view bytes, const formats::ReadOptions& options = {});
/// Fails the test if anything was left out.
Loaded load(std::string_view bytes, const formats::ReadOptions& options = {});
/// The message of a file that must fail and give nothing.
std::string refusalOf(std::string_view bytes);

std::string stackText(const data::Dictionary& dictionary, data::StackId stack);

} // namespace spanfire::test
