#include "views/widgets/theme.h"

#include "model/layout/palette.h"
#include "views/widgets/style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QToolTip>
#include <QWidget>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

const Theme kLight{.dark = false,
                   .window = 0xF1F2F4,
                   .surface = 0xFFFFFF,
                   .hover = 0xE9ECF1,
                   .selected = 0xDDE9FB,
                   .line = 0xD7DAE0,
                   .text = 0x1B1F24,
                   .muted = 0x59616C,
                   .accent = 0x1A5FC4,
                   .error = 0xB92222,
                   .warning = 0x8A5300,
                   .good = 0x1B7038,
                   .more = 0xF08A24,
                   .unchanged = 0xD9D9D9,
                   .less = 0x5AA2E0,
                   .onFill = 0x111111};

const Theme kDark{.dark = true,
                  .window = 0x16181C,
                  .surface = 0x1F2227,
                  .hover = 0x2C3138,
                  .selected = 0x263A57,
                  .line = 0x383D45,
                  .text = 0xE6E8EB,
                  .muted = 0xA3ABB6,
                  .accent = 0x7DB1FF,
                  .error = 0xFF8A80,
                  .warning = 0xE8B354,
                  .good = 0x6CCB8B,
                  .more = 0xB35400,
                  .unchanged = 0x4A4A4A,
                  .less = 0x1F6FB8,
                  .onFill = 0xFFFFFF};

const Theme* current = &kLight;

/// From OKLCH, in which every hue of one lightness looks equally light.
QColor fromLightness(double lightness, double chroma, int hue) {
    constexpr int kRedInOklch = 25;
    const auto angle = (hue + kRedInOklch) * M_PI / 180;
    const auto a = chroma * std::cos(angle);
    const auto b = chroma * std::sin(angle);
    const auto l = std::pow(lightness + 0.39634 * a + 0.21580 * b, 3);
    const auto m = std::pow(lightness - 0.10556 * a - 0.06385 * b, 3);
    const auto s = std::pow(lightness - 0.08948 * a - 1.29149 * b, 3);
    const auto encoded = [](double linear) {
        linear = std::clamp(linear, 0.0, 1.0);
        return static_cast<float>(linear < 0.0031308 ? 12.92 * linear
                                                     : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
    };
    return QColor::fromRgbF(encoded(4.07674 * l - 3.30771 * m + 0.23097 * s),
                            encoded(-1.26844 * l + 2.60976 * m - 0.34132 * s),
                            encoded(-0.00420 * l - 0.70342 * m + 1.70761 * s));
}

/// A colour for each swatch.
std::vector<QColor> wheel(double lightness, double deepLightness, double chroma) {
    std::vector<QColor> colours;
    for (layout::Swatch swatch; swatch.index < layout::Swatch::kCount; ++swatch.index)
        colours.push_back(
            fromLightness(swatch.isDeep() ? deepLightness : lightness, chroma, swatch.hue()));
    return colours;
}

std::shared_ptr<const layout::Palette>& namePalette() {
    static auto palette = std::make_shared<const layout::Palette>();
    return palette;
}

QPalette paletteOf(const Theme& colours) {
    QPalette palette(colours.surface, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::ToolTipText, QPalette::HighlightedText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, blend(colours.muted, colours.window, 0.4));
    }
    for (const auto role : {QPalette::Base, QPalette::Button, QPalette::ToolTipBase})
        palette.setColor(role, colours.surface);
    for (const auto role : {QPalette::Mid, QPalette::Dark, QPalette::Midlight})
        palette.setColor(role, colours.line);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::Highlight, colours.selected);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    return palette;
}

} // namespace

QColor Theme::fillFor(std::string_view name) const {
    static const auto onLight = wheel(0.875, 0.77, 0.085);
    static const auto onDark = wheel(0.51, 0.39, 0.08);
    return (dark ? onDark : onLight)[namePalette()->of(name).index];
}

QColor Theme::markFor(std::string_view name) const {
    static const auto onLight = wheel(0.72, 0.56, 0.125);
    static const auto onDark = wheel(0.73, 0.57, 0.115);
    return (dark ? onDark : onLight)[namePalette()->of(name).index];
}

QColor Theme::heat(double level) const {
    constexpr int kBlue = 232;
    level = std::clamp(level, 0.0, 1.0);
    return fromLightness(dark ? 0.42 + 0.5 * level : 0.86 - 0.54 * level,
                         0.06 + 0.32 * level * (1 - level), kBlue);
}

const Theme& theme() {
    return *current;
}

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mixed = [&](int a, int b) { return qRound(a + (b - a) * share); };
    return {mixed(from.red(), to.red()), mixed(from.green(), to.green()),
            mixed(from.blue(), to.blue())};
}

QFont boldFont(QFont font) {
    font.setBold(true);
    return font;
}

QFont scaledFont(QFont font, double factor) {
    font.setPointSizeF(QFontInfo(font).pointSizeF() * factor);
    return font;
}

QFont fixedFont(const QFont& like) {
    auto font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(QFontInfo(like).pointSizeF() * 0.92);
    return font;
}

Themes::Themes() = default;

Themes& Themes::instance() {
    static Themes themes;
    return themes;
}

void Themes::choose(ThemeChoice choice) {
    choice_ = choice;
    apply();
}

void Themes::setSystemDark(bool dark) {
    systemDark_ = dark;
    apply();
}

void Themes::colourNamesBy(std::shared_ptr<const layout::Palette> palette) {
    if (palette == namePalette())
        return;
    namePalette() = std::move(palette);
    for (auto* widget : QApplication::allWidgets())
        widget->update();
}

void Themes::apply() {
    const bool dark = choice_ == ThemeChoice::System ? systemDark_ : choice_ == ThemeChoice::Dark;
    if (applied_ && dark == current->dark)
        return;
    if (!std::exchange(applied_, true)) {
        QApplication::setStyle(makeStyle());
        // Kerning and ligatures are a third of a repaint. Scripts that need shaping still get it.
        auto font = QApplication::font();
        font.setStyleStrategy(QFont::StyleStrategy(font.styleStrategy() | QFont::PreferNoShaping));
        QApplication::setFont(font);
    }
    current = dark ? &kDark : &kLight;
    QApplication::setPalette(paletteOf(*current));
    QToolTip::setPalette(paletteOf(*current));
    qApp->setStyleSheet(styleSheetOf(*current));
    emit changed();
}

} // namespace spanfire::views
