#include "model/exports/flame_boxes.h"

#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/layout/shaped_flame.h"

#include <algorithm>

namespace spanfire::exports {
namespace {

constexpr std::size_t kMostNameBytes = 500;

} // namespace

Result<FlameBoxes> flameBoxes(const Request& request, double leastWidth, std::size_t mostBoxes) {
    const auto& shape = request.shape;
    auto extracted = extractTree(
        request, {.keepSamples = shape.needsSamples(), .foldRecursion = shape.foldRecursion});
    SPANFIRE_TRY(extracted);
    const auto samples = std::make_shared<const query::SampleSet>(*std::move(extracted));
    FlameBoxes flame{(shape.inverted ? "Inverted, " : "") + captionOf(request, *samples),
                     std::string(samples->unit()), samples->whole()};
    const auto& frames = request.data.frames();
    const auto whole = layout::shapedFlame(request.data, samples, shape, request.stop);
    SPANFIRE_TRY(whole);
    flame.boxes = layout::prunedFlame(*whole, leastWidth, mostBoxes);
    if (std::ranges::any_of(flame.boxes, [](const auto& box) { return box.merged > 0; }))
        flame.dropped.emplace_back("the narrowest frames, which are merged");
    if (std::ranges::any_of(flame.boxes, [&](const auto& box) {
            return frames.label(box.frame).size() > kMostNameBytes;
        }))
        flame.dropped.push_back(fmt::format("the ends of names over {} bytes", kMostNameBytes));
    flame.palette = layout::Palette(request.data);
    return flame;
}

std::string nameOfBox(const query::Dataset& data, const layout::PrunedBox& box) {
    if (box.merged > 0)
        return fmt::format("[{}]", countOf(static_cast<std::int64_t>(box.merged), "narrow frame"));
    const auto label = box.group.empty() ? data.frames().label(box.frame) : box.group;
    if (label.size() <= kMostNameBytes)
        return std::string(label);
    auto length = kMostNameBytes;
    while (length > 0 && (label[length] & 0xC0) == 0x80) // Not within a character.
        --length;
    return fmt::format("{}…", label.substr(0, length));
}

} // namespace spanfire::exports
