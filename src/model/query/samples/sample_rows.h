#pragma once

#include "model/query/samples/samples.h"

#include <cstdint>
#include <stop_token>
#include <vector>

/// Samples and their frames one by one, where other queries give sums.
namespace spanfire::query {

/// A stored stack together with the `drop_frames` of its profile, which decide where it ends. It is
/// the same for every selection of one dataset.
enum class StackKey : std::int64_t {};

struct SampleRow {
    Cost cost;               ///< The costs of a selection add up to its total, whatever their kind.
    std::int64_t timeNs = 0; ///< As `sampleTimeNs` gives it.
    SpanId span{};           ///< The id that it carries.
    TraceId trace;           ///< The id that it carries, else that of its span.
    StackKey stack{};
    data::AttributesId labels{};
    data::AttributesId profileAttributes{};
    data::ResourceId resource{};
};

/// The selected samples of one type, with those whose value is zero.
class SampleRows {
public:
    static Result<SampleRows> select(const Dataset& data, const Selection& selection,
                                     std::stop_token stop);

    std::size_t size() const { return set_.samples.size(); }
    SampleRow operator[](std::size_t at) const;

private:
    SampleRows(const Dataset& data, SampleSet set);

    const Dataset* data_;
    SampleSet set_;
    std::vector<std::uint32_t> groupOf_;  ///< By sample.
    std::vector<std::uint32_t> prunedAs_; ///< By profile: the high half of its stacks' keys.
};

struct FrameRow {
    FrameId frame{};
    data::StringId file{};
    std::int64_t line = 0; ///< Zero where the profile gives none.
};

/// The frames of some stacks, less those that `drop_frames` and the selection's `hide` take out.
class StackRows {
public:
    /// The keys may repeat.
    static Result<StackRows> create(const Dataset& data, const Selection& selection,
                                    std::vector<StackKey> keys, std::stop_token stop);

    /// Sorted, each once.
    const std::vector<StackKey>& keys() const { return keys_; }
    /// By position in `keys`, the leaf first. Those beyond the depth may be missing.
    std::vector<FrameRow> framesOf(std::size_t at, std::int64_t mostDepth) const;

private:
    const Dataset* data_ = nullptr;
    std::vector<StackKey> keys_;
    CallTree tree_;
    std::vector<Node> leaves_; ///< By key; empty if no frame is taken out.
};

} // namespace spanfire::query
