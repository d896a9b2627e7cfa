#include "views/widgets/labels.h"

#include "model/base/units.h"

#include <QAction>
#include <QBoxLayout>
#include <QDateTime>
#include <QHelpEvent>
#include <QPainter>
#include <QStyle>
#include <QToolButton>
#include <QToolTip>

namespace spanfire::views {
namespace {

constexpr int kLongestLine = 1000;
constexpr int kTooltipColumns = 90;
constexpr int kLongestTooltip = 2000;

/// Breaks long lines by hand, since a mangled name has no space to wrap at.
QString wrappedMarkup(const QString& text) {
    QStringList lines;
    for (auto line : text.left(kLongestTooltip).split('\n')) {
        while (line.size() > kTooltipColumns) {
            const auto space = line.lastIndexOf(' ', kTooltipColumns);
            const auto cut = space > kTooltipColumns / 2 ? space + 1 : kTooltipColumns;
            lines.append(line.left(cut).toHtmlEscaped());
            line.remove(0, cut);
        }
        lines.append(line.toHtmlEscaped());
    }
    return lines.join("<br>") + (text.size() > kLongestTooltip ? "…" : "");
}

} // namespace

QString plainTooltip(const QString& text, const QString& heading) {
    QStringList parts;
    if (!heading.isEmpty())
        parts.append("<b>" + wrappedMarkup(heading) + "</b>");
    if (!text.isEmpty())
        parts.append(wrappedMarkup(text));
    return parts.isEmpty() ? QString()
                           : "<p style='white-space:pre'>" + parts.join("<br>") + "</p>";
}

QString plainButtonText(QString text) {
    return oneLine(text.replace('&', "&&"));
}

QString oneLine(const QString& text) {
    auto line = text.size() > kLongestLine ? text.left(kLongestLine) + "…" : text;
    for (auto& character : line)
        if (character.unicode() < ' ' || character == QChar::LineSeparator)
            character = ' ';
    return line;
}

QString costText(const query::Cost& cost, std::string_view unit) {
    if (cost == query::Cost{})
        return "no samples";
    auto samples = qs(countOf(cost.samples, "sample"));
    if (cost.value == cost.samples && (unit == "count" || unit == "samples" || unit.empty()))
        return samples;
    const auto value = qs(formatValue(static_cast<double>(cost.value), unit));
    return value + (value.back().isDigit() ? " in " : ", ") + samples; // Not "1,200, 312 samples".
}

QString clockText(std::int64_t timeNs, bool withDate) {
    return QDateTime::fromMSecsSinceEpoch(timeNs / 1'000'000)
        .toString(withDate ? "yyyy-MM-dd HH:mm:ss.zzz" : "HH:mm:ss.zzz");
}

QString traceIdText(TraceId id) {
    return qs(id.high == 0 ? toHex(SpanId{id.low}) : toHex(id));
}

QString shortTraceId(TraceId id) {
    return traceIdText(id).left(8);
}

QLabel* plainLabel(const QString& text, Tone tone) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setText(text);
    setTone(label, tone);
    return label;
}

void setTone(QWidget* label, Tone tone) {
    const char* names[] = {"", "muted", "strong", "warning", "error"};
    const QString name = names[static_cast<int>(tone)];
    if (label->property("tone").toString() == name)
        return;
    label->setProperty("tone", name);
    label->style()->unpolish(label);
    label->style()->polish(label);
}

ElidedLabel::ElidedLabel(Tone tone, QWidget* parent) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setTone(this, tone);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty() || sizeHint().width() <= width())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTooltip(text()), this);
    return true;
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(palette().color(foregroundRole()));
    const auto room = contentsRect();
    painter.drawText(room, static_cast<int>(alignment()) | Qt::TextSingleLine,
                     fontMetrics().elidedText(oneLine(text()), Qt::ElideRight, room.width() + 1));
}

QToolButton* toolButton(QAction* action, const QString& text) {
    auto* button = new QToolButton;
    if (!text.isEmpty()) {
        action->setIconText(text);
        button->setProperty("look", "pill"); // Bare words would pass for a label.
    }
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::TabFocus);
    button->setToolButtonStyle(text.isEmpty() ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextOnly);
    return button;
}

QBoxLayout* layOutView(QWidget* view, QWidget* body) {
    auto* header = new QHBoxLayout;
    const int unit = view->fontMetrics().height();
    header->setContentsMargins(unit / 2, 2, unit / 4, 2);
    header->setSpacing(unit / 3);
    header->addStrut(unit + 4);
    auto* column = new QVBoxLayout(view);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(header);
    column->addWidget(body, 1);
    return header;
}

} // namespace spanfire::views
