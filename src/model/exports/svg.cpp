#include "model/base/text.h"
#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/exports/markup.h"
#include "model/exports/writers.h"
#include "model/layout/flame_layout.h"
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
std::string pastel(int hue) {
    const auto channel = [&](double offset) {
        const double sector = std::fmod(offset + hue / 30.0, 12);
        const double level = 0.8 - 0.11 * std::clamp(std::min(sector - 3, 9 - sector), -1.0, 1.0);
        return static_cast<int>(std::lround(255 * level));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
}

std::string svgPiece(const query::Dataset& data, const layout::FlameLayout& flame,
                     const layout::FlamePiece& piece, std::size_t row, std::string_view unit) {
    const double x = kMargin + piece.start * kPlotWidth;
    const double y = kTop + static_cast<double>(row) * kRowHeight;
    const double width = (piece.end - piece.start) * kPlotWidth;
    const auto frame = flame.frameOf(piece.box);
    const bool isPlain = piece.merged || piece.box == 0;
    const auto rectangle =
        fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)", x, y,
                    width > 2 ? width - 0.5 : width, kRowHeight - 1,
                    isPlain ? "#d9d9d9" : pastel(layout::hueOf(layout::packageOf(data, frame))));
    if (piece.merged)
        return rectangle + "\n";

    const auto name = data.frames().name(frame);
    const auto& cost = flame.totalOf(piece.box);
    const auto value = static_cast<double>(cost.value);
    auto label = fitted(name, width - 6);
    if (label.ends_with("…"))
        label = fitted(layout::withoutPackage(name), width - 6);
    return fmt::format("<g><title>{}\n{}, {}, {}</title>{}{}</g>\n", markupText(name),
                       markupText(formatValue(value, unit)),
                       formatShare(value, static_cast<double>(flame.totalOf(0).value)),
                       countOf(cost.samples, "sample"), rectangle,
                       label.empty() ? ""
                                     : fmt::format(R"(<text x="{:.2f}" y="{}">{}</text>)", x + 3,
                                                   y + 13, markupText(label)));
}

} // namespace

Result<Document> writeSvg(const Request& request) {
    auto samples = extractTree(request);
    SPANFIRE_TRY(samples);
    const auto caption = captionOf(request, *samples);
    const auto flame = layout::flameLayout(std::move(samples->tree), request.data.frames(),
                                           layout::FlameOrder::HeaviestLeft, request.stop);
    SPANFIRE_TRY(flame);
    std::string boxes;
    std::size_t row = 0;
    bool merged = false;
    for (; row < flame->rowCount(); ++row) {
        for (const auto& piece : layout::visiblePieces(*flame, row, 0, 1, kThinnest / kPlotWidth)) {
            boxes += svgPiece(request.data, *flame, piece, row, samples->unit());
            merged |= piece.merged;
        }
    }
    Document document{fmt::format(
        R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="12" fill="#111111">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="#ffffff"/>
<text x="{3}" y="21" font-weight="bold">{4}</text>
{5}</svg>
)",
        kWidth, kTop + static_cast<double>(row) * kRowHeight + kMargin, markupText(caption),
        kMargin, markupText(fitted(caption, kPlotWidth)), boxes)};
    if (merged)
        document.dropped.emplace_back("the names of frames under half a pixel");
    return document;
}

} // namespace spanfire::exports
