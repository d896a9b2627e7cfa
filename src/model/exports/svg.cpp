#include "model/base/text.h"
#include "model/base/units.h"
#include "model/exports/flame_boxes.h"
#include "model/exports/markup.h"
#include "model/exports/writers.h"
#include "model/layout/frame_names.h"

#include <cmath>

namespace spanfire::exports {
namespace {

constexpr double kWidth = 1200;
constexpr double kMargin = 10;
constexpr double kPlotWidth = kWidth - 2 * kMargin;
constexpr double kTop = 34;
constexpr double kRowHeight = 18;
constexpr double kCharacterWidth = 7.3; ///< Of a fixed font at 12 px.
constexpr double kThinnest = 0.5;
constexpr std::size_t kMostSvgBoxes = 15'000;

/// As many characters as fit.
std::string fitted(std::string_view text, double width) {
    const auto room = static_cast<std::size_t>(std::max(width / kCharacterWidth, 0.0));
    auto safe = printable(text);
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at < safe.size(); ++at)
        if ((safe[at] & 0xC0) != 0x80)
            starts.push_back(at);
    if (starts.size() <= room)
        return safe;
    return room < 3 ? "" : safe.substr(0, starts[room - 1]) + "…";
}

/// In RGB, since not every SVG viewer reads HSL.
std::string pastel(layout::Swatch swatch) {
    const auto channel = [&](double offset) {
        const double sector = std::fmod(offset + swatch.hue() / 30.0, 12);
        const double level = (swatch.isDeep() ? 0.7 : 0.8) -
                             0.11 * std::clamp(std::min(sector - 3, 9 - sector), -1.0, 1.0);
        return static_cast<int>(std::lround(255 * level));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
}

std::string svgBox(const FlameBoxes& flame, const layout::PrunedBox& box) {
    const auto& data = *flame.data;
    const double x = kMargin + box.start * kPlotWidth;
    const double y = kTop + static_cast<double>(box.row) * kRowHeight;
    const double width = (box.end - box.start) * kPlotWidth;
    const auto rectangle =
        fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)", x, y,
                    width > 2 ? width - 0.5 : width, kRowHeight - 1,
                    box.frame == query::FrameId{}
                        ? "#d9d9d9"
                        : pastel(flame.palette.of(layout::packageOf(data, box.frame))));
    const auto name = nameOfBox(data, box);
    const auto value = static_cast<double>(box.total.value);
    auto label = fitted(name, width - 6);
    if (label.ends_with("…"))
        label = fitted(layout::withoutPackage(name), width - 6);
    return fmt::format("<g><title>{}\n{}, {}{}</title>{}{}</g>\n", markupText(name),
                       markupText(formatValue(value, flame.unit)),
                       formatShare(value, static_cast<double>(flame.whole)),
                       flame.spanProfile ? "" : ", " + countOf(box.total.samples, "sample"),
                       rectangle,
                       label.empty() ? ""
                                     : fmt::format(R"(<text x="{:.2f}" y="{}">{}</text>)", x + 3,
                                                   y + 13, markupText(label)));
}

} // namespace

Result<Document> writeSvg(const Request& request) {
    const auto flame = flameBoxes(request, kThinnest / kPlotWidth, kMostSvgBoxes);
    SPANFIRE_TRY(flame);
    std::string boxes;
    for (const auto& box : flame->boxes)
        boxes += svgBox(*flame, box);
    const auto rows = flame->boxes.empty() ? 0 : flame->boxes.back().row + 1;
    auto bytes = fmt::format(
        R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="12" fill="#111111">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="#ffffff"/>
<text x="{3}" y="21" font-weight="bold">{4}</text>
{5}</svg>
)",
        kWidth, kTop + static_cast<double>(rows) * kRowHeight + kMargin, markupText(flame->caption),
        kMargin, markupText(fitted(flame->caption, kPlotWidth)), boxes);
    return Document{std::move(bytes), flame->dropped};
}

} // namespace spanfire::exports
