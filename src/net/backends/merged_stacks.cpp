#include "net/backends/merged_stacks.h"

#include "model/formats/io/fields.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"
#include "model/formats/pprof/pprof.h"

#include <algorithm>

namespace spanfire::net {
namespace {

/// Pyroscope drops negative samples. With a bounded total, no later subtraction can overflow.
class SumsBuilder {
public:
    void add(data::StackId stack, std::int64_t value) {
        constexpr std::int64_t kMostTotal = std::int64_t{1} << 61;
        total_ = formats::checkedSum(total_, value);
        if (value < 0 || total_ > kMostTotal)
            formats::malformed("a merged profile has a negative or impossibly large value");
        if (value > 0)
            sums[stack] += value;
    }

    StackSums sums;

private:
    std::int64_t total_ = 0;
};

/// Addresses and mappings differ from one merge to the next, so they are kept only for want of a
/// name.
data::LocationId copyFrame(const data::Dictionary& from, data::LocationId id,
                           data::DictionaryBuilder& to) {
    const auto& location = from[id];
    std::vector<data::Line> lines;
    for (const auto& line : from[location.lines]) {
        const auto& function = from[line.function];
        lines.push_back({to.intern(data::Function{.name = to.intern(from[function.name]),
                                                  .file = to.intern(from[function.file]),
                                                  .startLine = function.startLine}),
                         line.line});
    }
    if (!lines.empty())
        return to.intern(data::Location{.lines = to.intern(lines)});
    auto mapping = from[location.mapping];
    mapping.file = to.intern(from[mapping.file]);
    mapping.buildId = to.intern(from[mapping.buildId]);
    mapping.attributes = {};
    return to.intern(data::Location{.mapping = to.intern(mapping), .address = location.address});
}

} // namespace

void subtract(StackSums& from, const StackSums& part) {
    for (const auto& [stack, value] : part) {
        from[stack] -= value;
        if (from[stack] == 0)
            from.erase(stack);
    }
}

StackSums MergedStacks::readPprof(std::string_view message) {
    bool hasSamples = false;
    for (formats::Fields fields(message); !hasSamples && fields.next();)
        hasSamples = fields.number() == 2;
    if (!hasSamples) // An empty reply need not be a valid profile.
        return {};
    data::DictionaryBuilder scratch;
    auto allowanceBytes = formats::kMaxDocumentBytes;
    const auto profile = formats::pprof::decodeEmbedded(message, formats::pprof::Dialect::Standard,
                                                        scratch, allowanceBytes);
    if (profile.types.size() != 1)
        formats::malformed("a merged profile has {} sample types; expected one",
                           profile.types.size());
    const auto& from = scratch.dictionary();
    std::vector<data::LocationId> frames(from.count<data::LocationId>());
    for (std::uint32_t at = 1; at < frames.size(); ++at)
        frames[at] = copyFrame(from, data::LocationId{at}, builder_);
    std::vector<data::StackId> stacks(from.count<data::StackId>());
    for (std::uint32_t at = 1; at < stacks.size(); ++at) {
        const auto& node = from[data::StackId{at}];
        stacks[at] =
            builder_.intern(data::StackNode{stacks[raw(node.parent)], frames[raw(node.location)]});
    }
    SumsBuilder result;
    for (std::size_t row = 0; row < profile.samples.size(); ++row)
        result.add(stacks[raw(profile.samples.stack[row])], profile.samples.values[0][row]);
    return std::move(result.sums);
}

StackSums MergedStacks::readFlameGraph(std::string_view message) {
    std::vector<std::string_view> names;
    std::vector<std::vector<std::int64_t>> levels;
    for (formats::Fields fields(message); fields.next();)
        if (fields.number() == 1) {
            names.push_back(fields.text());
        } else if (fields.number() == 2) {
            levels.emplace_back();
            for (formats::Fields level(fields.message()); level.next();)
                if (level.number() == 1)
                    level.appendVarints(levels.back());
        }

    // A node is four numbers: the gap after its left neighbour, its total, its own value and its
    // name. Its parent is the node of the level above that it lies under. The first level is the
    // root.
    struct Box {
        std::int64_t left;
        std::int64_t right;
        data::StackId stack;
    };
    SumsBuilder result;
    std::vector<Box> above;
    for (const auto& values : levels) {
        if (values.size() % 4 != 0)
            formats::malformed(
                "a level of the flame graph has {} numbers; expected four for each node",
                values.size());
        std::vector<Box> boxes;
        auto parent = above.begin();
        for (std::size_t at = 0; at < values.size(); at += 4) {
            Box box{formats::checkedSum(boxes.empty() ? 0 : boxes.back().right, values[at]), 0, {}};
            box.right = formats::checkedSum(box.left, values[at + 1]);
            while (parent != above.end() && parent->right < box.right)
                ++parent;
            if (&values != levels.data() && box.left != box.right) {
                const auto name = static_cast<std::size_t>(values[at + 3]);
                if (parent == above.end() || parent->left > box.left || name >= names.size())
                    formats::malformed("a node of the flame graph has no parent or no name");
                box.stack =
                    builder_.intern(data::StackNode{parent->stack, builder_.frame(names[name])});
            }
            result.add(box.stack, values[at + 2]);
            boxes.push_back(box);
        }
        above = std::move(boxes);
    }
    return std::move(result.sums);
}

bool MergedStacks::isCut(const StackSums& sums) const {
    const auto& dictionary = builder_.dictionary();
    return std::ranges::any_of(sums, [&](const auto& sum) {
        const auto lines = dictionary[dictionary[dictionary[sum.first].location].lines];
        return lines.size() == 1 && dictionary[dictionary[lines[0].function].name] == "other" &&
               dictionary[lines[0].function].file == data::StringId{};
    });
}

} // namespace spanfire::net
