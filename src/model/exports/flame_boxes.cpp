#include "model/exports/flame_boxes.h"

#include "model/analysis/span_profile.h"
#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/layout/shaped_flame.h"

#include <algorithm>

namespace spanfire::exports {
namespace {

constexpr std::size_t kMostNameBytes = 500;

Result<FlameBoxes> boxesOfSamples(const Request& request, double leastWidth,
                                  std::size_t mostBoxes) {
    const auto& shape = request.shape;
    auto extracted = extractTree(
        request, {.keepSamples = shape.needsSamples(), .foldRecursion = shape.foldRecursion});
    SPANFIRE_TRY(extracted);
    const auto samples = std::make_shared<const query::SampleSet>(*std::move(extracted));
    FlameBoxes flame{.data = &request.data,
                     .caption = captionOf(request, *samples),
                     .unit = std::string(samples->unit()),
                     .whole = samples->whole()};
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
    return flame;
}

Result<FlameBoxes> boxesOfSpans(const Request& request, double leastWidth, std::size_t mostBoxes) {
    if (!request.shape.firstRowKey.empty())
        return fail(Errc::Unsupported, "there are no profiles to split by {}",
                    request.shape.firstRowKey);
    const auto spans = analysis::spanProfile(request.data, request.selection, request.stop);
    SPANFIRE_TRY(spans);
    auto flame = boxesOfSamples({*spans->data, spans->selection, request.stop, request.shape},
                                leastWidth, mostBoxes);
    if (!flame && flame.error().code == Errc::NotFound)
        return fail(Errc::NotFound,
                    "nothing to export. No span that takes time matches the selection.");
    SPANFIRE_TRY(flame);
    flame->spanProfile = spans->data;
    flame->caption = fmt::format("spans by path: {} of self time{}",
                                 formatDuration(static_cast<double>(flame->whole)),
                                 captionFlagsOf(request.selection));
    return flame;
}

} // namespace

Result<FlameBoxes> flameBoxes(const Request& request, double leastWidth, std::size_t mostBoxes) {
    auto flame = analysis::needsSpanProfile(request.data)
                     ? boxesOfSpans(request, leastWidth, mostBoxes)
                     : boxesOfSamples(request, leastWidth, mostBoxes);
    SPANFIRE_TRY(flame);
    if (request.shape.inverted)
        flame->caption.insert(0, "Inverted, ");
    flame->palette = layout::Palette(request.data);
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
