#include "views/widgets/icons.h"

#include "views/widgets/theme.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

#include <map>

namespace spanfire::views {
namespace {

/// Strokes in a square of 16.
const char* strokesOf(Icon which) {
    static const std::map<Icon, const char*> strokes = {
        {Icon::Open, "M2 12.5v-9h4l1.5 2h5.5v2M2 12.5l2-5h10.5l-2 5z"},
        {Icon::Save, "M8 2.5v7.5M5 7l3 3 3-3M2.5 10.5v3h11v-3"},
        {Icon::Listen, "M7 8a1 1 0 0 0 2 0a1 1 0 0 0-2 0zM5.2 5.2a4 4 0 0 0 0 5.6"
                       "M10.8 5.2a4 4 0 0 1 0 5.6M3.2 3.2a6.8 6.8 0 0 0 0 9.6"
                       "M12.8 3.2a6.8 6.8 0 0 1 0 9.6"},
        {Icon::Back, "M13 8H3M7 4L3 8l4 4"},
        {Icon::Forward, "M3 8h10M9 4l4 4-4 4"},
        {Icon::Down, "M4 6l4 4 4-4"},
        {Icon::Right, "M6 4l4 4-4 4"},
        {Icon::Expand, "M4.5 6L8 2.5 11.5 6M4.5 10L8 13.5 11.5 10"},
        {Icon::Collapse, "M4.5 2.5L8 6l3.5-3.5M4.5 13.5L8 10l3.5 3.5"},
        {Icon::Compare, "M2.5 13.5v-6h4v6zM9.5 13.5v-11h4v11z"},
        {Icon::Swap, "M3 5h10M10.5 2.5L13 5l-2.5 2.5M13 11H3M5.5 8.5L3 11l2.5 2.5"},
        {Icon::Search, "M2.5 7a4.5 4.5 0 0 0 9 0a4.5 4.5 0 0 0-9 0zM10.3 10.3L14 14"},
        {Icon::Close, "M4.5 4.5l7 7M11.5 4.5l-7 7"},
        {Icon::Copy, "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8"},
        {Icon::Error, "M2 8a6 6 0 0 0 12 0a6 6 0 0 0-12 0zM8 4.8v3.8M8 11v.2"},
        {Icon::Warning, "M8 2.2l6.3 11.3H1.7zM8 6.5v3M8 11.5v.1"},
        {Icon::Info, "M2 8a6 6 0 0 0 12 0a6 6 0 0 0-12 0zM8 7.5v3.7M8 4.9v.2"},
        {Icon::Check, "M3 8.5l3.5 3.5L13 4.5"},
        {Icon::Flame, "M2.5 3.5h11M2.5 6.5h8M2.5 9.5h5.5M2.5 12.5h2.5"},
        {Icon::Trace, "M2 4h9M5 8h5M8 12h6"},
        {Icon::Log, "M3.5 2.5h9v11h-9zM6 6h4M6 9h4"},
        {Icon::Metric, "M2 12l3.5-5 3.5 3 5-6.5"},
        {Icon::Service, "M8 2l5.2 3v6L8 14l-5.2-3V5z"},
        {Icon::Host, "M2.5 3h11v4h-11zM2.5 9h11v4h-11zM5 5h.1M5 11h.1"},
        {Icon::Box, "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6"},
        {Icon::Tag, "M2.5 2.5H8l6 6L8.5 14l-6-6zM5.5 5.5h.1"},
        {Icon::Silent, "M2 8a6 6 0 0 0 12 0a6 6 0 0 0-12 0zM3.8 12.2l8.4-8.4"},
        {Icon::Follow, "M2 8h8.5M7 4.5L10.5 8 7 11.5M13.5 3v10"},
        {Icon::Play, "M4.5 2.8L13 8l-8.5 5.2z"},
        {Icon::Pause, "M5.5 3v10M10.5 3v10"},
        {Icon::Terminal, "M1.8 3h12.4v10H1.8zM4.5 6l2 2-2 2M8.5 10h3"},
        {Icon::Download, "M8 2.5v7.5M4.8 7L8 10.2 11.2 7M2.5 11v2.5h11V11"},
        {Icon::Trash, "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9"},
        {Icon::More, "M3 8h.6M7.7 8h.6M12.4 8h.6"},
        {Icon::Note, "M2.5 2.5h11v7l-4 4h-7zM13.5 9.5h-4v4M5.5 6h5"},
        {Icon::Maximise, "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4"},
        {Icon::Restore, "M13.5 6.5h-4v-4M9.5 6.5l4-4M2.5 9.5h4v4M6.5 9.5l-4 4"},
    };
    return strokes.at(which);
}

QColor usualColour(Icon which) {
    if (which == Icon::Error)
        return theme().error;
    return which == Icon::Warning ? theme().warning : theme().muted;
}

class ThemedIcon : public QIconEngine {
public:
    explicit ThemedIcon(Icon which) : which_(which) {}

    QIconEngine* clone() const override { return new ThemedIcon(which_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State state) override {
        auto colour = state == QIcon::On ? theme().accent : usualColour(which_);
        if (mode == QIcon::Disabled)
            colour = blend(colour, theme().window, 0.6);
        paintIcon(*painter, which_, rect, colour);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    Icon which_;
};

} // namespace

QIcon icon(Icon which) {
    return which == Icon::None ? QIcon() : QIcon(new ThemedIcon(which));
}

void paintIcon(QPainter& painter, Icon which, const QRectF& square, const QColor& colour) {
    if (which == Icon::None || square.isEmpty())
        return;
    const auto stroke = colour.isValid() ? colour : usualColour(which);
    static auto& drawings = *new std::map<std::pair<Icon, QRgb>, QSvgRenderer>;
    auto& drawing = drawings[{which, stroke.rgb()}];
    if (!drawing.isValid())
        drawing.load(QString("<svg viewBox='0 0 16 16'><path fill='none' stroke='%1' "
                             "stroke-width='1.35' stroke-linecap='round' "
                             "stroke-linejoin='round' d='%2'/></svg>")
                         .arg(stroke.name(), strokesOf(which))
                         .toUtf8());
    const auto side = std::min(square.width(), square.height());
    QRectF target(0, 0, side, side);
    target.moveCenter(square.center());
    drawing.render(&painter, target);
}

QIcon applicationIcon() {
    // A span, over the flame graph that hangs from it.
    const struct {
        QRectF bar;
        QRgb colour;
    } bars[] = {{{2, 2, 12, 2.4}, 0x5AA2E0},
                {{4, 5.2, 9, 2.4}, 0xF5B53F},
                {{4, 8.4, 6, 2.4}, 0xF08A24},
                {{4, 11.6, 3, 2.4}, 0xE05A2B}};
    QIcon made;
    for (const int side : {16, 32, 64, 256}) {
        QPixmap picture(side, side);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(side / 16.0, side / 16.0);
        painter.setPen(Qt::NoPen);
        for (const auto& [bar, colour] : bars) {
            painter.setBrush(QColor(colour));
            painter.drawRoundedRect(bar, 0.7, 0.7);
        }
        painter.end();
        made.addPixmap(picture);
    }
    return made;
}

} // namespace spanfire::views
