#include "model/formats/flamebearer/flamebearer.h"

#include "model/base/time.h"
#include "model/base/units.h"
#include "model/formats/io/building.h"

#include <algorithm>
#include <array>

namespace spanfire::formats::flamebearer {
namespace {

using namespace data;

/// Early releases had everything in one object.
Json graphIn(Json root) {
    return root["flamebearer"] ? root["flamebearer"] : root;
}

struct Measure {
    std::string type;
    std::string_view unit;
    double scale = 1;
};

/// A name is a type, "APPLICATION.TYPE", or anything else that the user chose.
Measure measureOf(Json metadata) {
    const auto units = metadata["units"].text();
    auto name = metadata["name"].text();
    name = name.substr(0, name.find_first_of("{ "));
    name = name.substr(name.rfind('.') + 1);
    const auto named = [&](std::initializer_list<std::string_view> types,
                           std::string_view otherwise) {
        return std::string(std::ranges::count(types, name) > 0 ? name : otherwise);
    };
    if (units == "bytes")
        return {named({"alloc_space", "inuse_space", "alloc_in_new_tlab_bytes",
                       "alloc_outside_tlab_bytes"},
                      "size"),
                "bytes"};
    if (units == "objects")
        return {named({"alloc_objects", "inuse_objects", "samples", "contentions", "goroutine",
                       "goroutines"},
                      "objects"),
                "count"};
    if (units == "goroutines")
        return {"goroutine", "count"};
    if (units == "lock_samples")
        return {"contentions", "count"};
    if (units == "lock_nanoseconds")
        return {"delay", "nanoseconds"};
    // Time is given as samples with a rate. Today's Pyroscope has a billion a second.
    const auto rate = metadata["sampleRate"].real();
    if (units == "nanoseconds" || rate == static_cast<double>(kSecondNs))
        return {named({"cpu", "wall", "delay"}, "time"), "nanoseconds"};
    if (units == "samples" && rate > 0 && (name == "cpu" || name == "wall"))
        return {std::string(name), "nanoseconds", static_cast<double>(kSecondNs) / rate};
    return {"samples", "count"};
}

/// Each level lists its bars from left to right. A bar is its gap from the bar before it, its total
/// and its self value, once for each side; then its name. Its parent is the bar above it.
class LevelReader {
public:
    LevelReader(Json names, std::size_t sides, DictionaryBuilder& builder)
        : sides_(sides), builder_(builder) {
        for (const auto name : names.items())
            frames_.push_back(builder.frame(name.text()));
    }

    struct Bar {
        std::int64_t start = 0;
        std::int64_t end = 0;
        StackId stack{};
        std::array<std::int64_t, 2> self{};
    };

    const std::vector<Bar>& next(Json level) {
        std::vector<std::int64_t> numbers;
        for (const auto number : level.items())
            numbers.push_back(number.amount());
        const auto stride = 3 * sides_ + 1;
        if (numbers.size() % stride != 0 ||
            std::ranges::any_of(numbers, [](auto each) { return each < 0; }))
            malformed("expected {} numbers for each bar, none of them negative", stride);
        const auto above = std::exchange(bars_, {});
        for (std::size_t at = 0; at < numbers.size(); at += stride) {
            Bar bar{.start = bars_.empty() ? 0 : bars_.back().end};
            std::int64_t width = 0;
            for (std::size_t side = 0; side < sides_; ++side) {
                bar.start = checkedSum(bar.start, numbers[at + 3 * side]);
                width = checkedSum(width, numbers[at + 3 * side + 1]);
                bar.self[side] = numbers[at + 3 * side + 2];
            }
            bar.end = checkedSum(bar.start, width);
            if (!isRoot_ && width > 0)
                bar.stack = stackOf(bar, above, static_cast<std::size_t>(numbers[at + stride - 1]));
            bars_.push_back(bar);
        }
        isRoot_ = false;
        return bars_;
    }

private:
    StackId stackOf(const Bar& bar, const std::vector<Bar>& above, std::size_t name) {
        const auto parent = std::ranges::upper_bound(above, bar.start, {}, &Bar::end);
        if (parent == above.end() || parent->start > bar.start || parent->end < bar.end)
            malformed("the bar at {} has no bar above it", bar.start);
        if (name >= frames_.size())
            malformed("the name {} is never defined", name);
        return builder_.intern(StackNode{parent->stack, frames_[name]});
    }

    std::size_t sides_;
    DictionaryBuilder& builder_;
    std::vector<LocationId> frames_;
    std::vector<Bar> bars_;
    bool isRoot_ = true;
};

} // namespace

bool recognize(Json root) {
    return graphIn(root)["names"].is(Json::Kind::Array) &&
           graphIn(root)["levels"].front().is(Json::Kind::Array);
}

void read(Json root, std::string_view, ReadContext& context) {
    const auto graph = graphIn(root);
    const auto metadata = root["metadata"] ? root["metadata"] : graph;
    const bool isDiff = metadata["format"].text() == "double";
    const auto measure = measureOf(metadata);
    const auto baseType = "base_" + measure.type;
    DictionaryBuilder builder;
    auto profile =
        isDiff ? newProfile(builder, {{baseType, measure.unit}, {measure.type, measure.unit}})
               : newProfile(builder, {{measure.type, measure.unit}});
    const auto scaled = [&](std::int64_t value) {
        return measure.scale == 1 ? value
                                  : checkedRound(static_cast<double>(value) * measure.scale);
    };
    LevelReader levels(graph["names"], isDiff ? 2 : 1, builder);
    std::int64_t sum = 0;
    for (std::uint64_t number = 0; const auto level : graph["levels"].items())
        at("level", ++number, [&] {
            for (const auto& bar : levels.next(level))
                if (const auto self = checkedSum(bar.self[0], bar.self[1]); self > 0) {
                    addRow(profile, {bar.stack}, {scaled(bar.self[0]), scaled(bar.self[1])});
                    sum = checkedSum(sum, self);
                }
        });
    if (const auto timeline = root["timeline"]; timeline["startTime"].amount() > 0) {
        const auto stepNs = checkedProduct(
            std::max<std::int64_t>(timeline["durationDelta"].amount(), 0), kSecondNs);
        profile.timeNs = checkedProduct(timeline["startTime"].amount(), kSecondNs);
        for (auto steps = timeline["samples"].items(); !steps.empty(); ++steps.first)
            profile.durationNs = checkedSum(profile.durationNs, stepNs);
    }
    auto batch = batchOf(builder, std::move(profile));
    if (const auto stated = graph["numTicks"]; stated && stated.amount() != sum)
        addWarning(batch, fmt::format("its bars add up to {}, but it states {}", formatCount(sum),
                                      formatCount(stated.amount())));
    if (isDiff)
        addWarning(batch,
                   fmt::format("it compares two profiles, which were read as the types {} and {}",
                               baseType, measure.type));
    context.emit("flamebearer", std::move(batch));
}

} // namespace spanfire::formats::flamebearer
