#pragma once

#include "model/query/samples/call_tree.h"

#include <QLabel>
#include <QString>

#include <string_view>

class QAction;
class QBoxLayout;
class QToolButton;

/// Names from telemetry must stay text, and Qt reads markup in labels, tooltips and buttons.
namespace spanfire::views {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// For `setToolTip`: shows exactly this text. With a heading, that comes first, in bold.
QString plainTooltip(const QString& text, const QString& heading = {});
/// For buttons, menus and tabs, where an ampersand would mark a key.
QString plainButtonText(QString text);
/// Line breaks and tabs become spaces, and the length is bounded.
QString oneLine(const QString& text);

/// "290 ms, 29 samples"
QString costText(const query::Cost& cost, std::string_view unit);
/// In local time: "14:05:09.120", with the date before it if asked.
QString clockText(std::int64_t timeNs, bool withDate = false);

/// All of its digits; 16 of them for the 64-bit ids of Jaeger and Zipkin, as those show them.
QString traceIdText(TraceId id);
/// The first eight digits of `traceIdText`, for a title.
QString shortTraceId(TraceId id);

enum class Tone { Normal, Muted, Strong, Warning, Error };

/// Plain text that wraps.
QLabel* plainLabel(const QString& text = {}, Tone tone = Tone::Normal);
void setTone(QWidget* label, Tone tone);

/// Plain text on one line. It never widens its view: what does not fit goes to the tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Tone tone = Tone::Normal, QWidget* parent = nullptr);
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// A flat button for a view's header. With `text` it shows that in place of the action's.
QToolButton* toolButton(QAction* action, const QString& text = {});

/// Gives a view the usual frame: a header row, which is returned, above the body.
QBoxLayout* layOutView(QWidget* view, QWidget* body);

} // namespace spanfire::views
