#include "views/findings/finding_card.h"

#include "views/findings/figure_picture.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyleOption>
#include <QTextLayout>

#include <cmath>

namespace spanfire::views {
namespace {

using analysis::Finding;

constexpr double kLargeFigureScale = 1.8;

QString valueText(const analysis::Figure& figure, double value) {
    return qs(analysis::formatFigure({.unit = figure.unit, .after = value}));
}

/// "2.7×", or the value itself where there is nothing to divide it by.
QString largeFigureOf(const analysis::Figure& figure) {
    const auto factor = formatFactor(figure);
    return factor.empty() ? valueText(figure, figure.after) : qs(factor);
}

/// "CPU per request: 12.3 ms to 33.4 ms". A standing condition has other requests, and no earlier.
QString figureCaptionOf(const Finding& finding) {
    const auto& figure = *finding.figure;
    auto text = qs(figure.label);
    if (figure.before && finding.rank == Finding::Rank::Standing)
        text += ": " + valueText(figure, figure.after) + " against " +
                valueText(figure, *figure.before);
    else if (figure.before)
        text += ": " + qs(formatFigure(figure));
    return text.left(1).toUpper() + text.mid(1);
}

struct CardParagraph {
    enum class Role { Caption, Title, Cause, Text, Heading, Symptom };

    Role role;
    QString text;
};

std::vector<CardParagraph> paragraphsOf(const Finding& finding) {
    using enum CardParagraph::Role;
    std::vector<CardParagraph> paragraphs;
    if (finding.figure)
        paragraphs.push_back({Caption, figureCaptionOf(finding)});
    paragraphs.push_back({Title, headlineOf(finding)});
    if (!finding.cause.empty())
        paragraphs.push_back({Cause, "Cause: " + qs(finding.cause)});
    paragraphs.push_back({Text, qs(finding.text)});
    if (!finding.symptoms.empty())
        paragraphs.push_back({Heading, "Symptoms"});
    for (const auto& symptom : finding.symptoms)
        paragraphs.push_back({Symptom, qs(symptom.text)});
    return paragraphs;
}

/// Returns the height of the text, and draws it if given a painter. A name that is wider than the
/// card breaks anywhere, which a label's wrapping would cut off.
double flowText(QPainter* painter, QPointF at, double width, const QString& text,
                const QFont& font) {
    QTextLayout layout(text.simplified(), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    double height = 0;
    layout.beginLayout();
    for (auto line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += std::ceil(line.height());
    }
    layout.endLayout();
    if (painter)
        layout.draw(painter, at);
    return height;
}

/// The large figure, with its picture in the room that it leaves.
void paintFigureRow(QPainter& painter, const QRectF& row, const Finding& finding,
                    const QFont& font) {
    const auto text = largeFigureOf(*finding.figure);
    painter.setFont(font);
    painter.setPen(theme().text);
    painter.drawText(row, Qt::AlignLeft | Qt::AlignVCenter, text);
    const double taken = QFontMetricsF(font).horizontalAdvance(text) + row.height() / 3;
    auto room = row.adjusted(0, 2, 0, -2);
    room.setLeft(std::max(row.left() + taken, row.right() - 4.5 * row.height()));
    paintFigurePicture(painter, room, *finding.figure,
                       finding.rank == Finding::Rank::Improvement ? theme().less : theme().more);
}

} // namespace

QString headlineOf(const Finding& finding) {
    auto end = finding.cause.empty() ? std::string::npos : finding.title.find(": " + finding.cause);
    if (end == std::string::npos && finding.figure)
        end = finding.title.rfind(" (" + finding.figure->label);
    return qs(finding.title.substr(0, end));
}

FindingCard::FindingCard(QWidget* parent) : QAbstractButton(parent) {
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void FindingCard::setFinding(Finding finding) {
    finding_ = std::move(finding);
    QStringList words;
    if (finding_.figure)
        words.append(largeFigureOf(*finding_.figure));
    for (const auto& [role, text] : paragraphsOf(finding_))
        if (role != CardParagraph::Role::Title)
            words.append(text);
    setText(plainButtonText(headlineOf(finding_)));
    setAccessibleDescription(words.join('\n'));
    updateGeometry();
    update();
}

void FindingCard::setMarked(bool marked) {
    if (std::exchange(marked_, marked) != marked)
        update();
}

QSize FindingCard::sizeHint() const {
    return {width(), heightForWidth(width())};
}

int FindingCard::heightForWidth(int width) const {
    return static_cast<int>(std::ceil(layOut(width, nullptr)));
}

double FindingCard::layOut(double width, QPainter* painter) const {
    using enum CardParagraph::Role;
    const int line = fontMetrics().height();
    const int margin = line / 2;
    const double textWidth = std::max<double>(width - 2 * margin, 2 * line);
    double y = margin;
    if (finding_.figure) {
        const auto large = boldFont(scaledFont(font(), kLargeFigureScale));
        const QRectF row(margin, y, textWidth, QFontMetrics(large).height());
        if (painter)
            paintFigureRow(*painter, row, finding_, large);
        y = row.bottom();
    }
    for (const auto& [role, text] : paragraphsOf(finding_)) {
        const bool isQuiet = (role == Caption || role == Heading || role == Symptom) && !marked_;
        const bool isBold = role == Title || role == Cause || role == Heading;
        const int indent = role == Symptom ? 2 * line / 3 : 0;
        y += role == Caption || role == Symptom || y == margin ? 0 : line / 4;
        if (painter)
            painter->setPen(isQuiet                     ? theme().muted
                            : role == Title && !marked_ ? theme().accent
                                                        : theme().text);
        if (role == Symptom)
            flowText(painter, QPointF(margin, y), indent, "•", font());
        y += flowText(painter, QPointF(margin + indent, y), textWidth - indent, text,
                      isBold ? boldFont(font()) : font());
    }
    return y + margin;
}

void FindingCard::paintEvent(QPaintEvent*) {
    const auto& colours = theme();
    QStyleOption option;
    option.initFrom(this);
    const bool showsFocus =
        option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(showsFocus ? QPen(colours.accent, 2) : QPen(colours.line, 1));
    painter.setBrush(marked_ ? colours.selected : underMouse() ? colours.hover : colours.surface);
    const double inset = painter.pen().widthF() / 2;
    painter.drawRoundedRect(QRectF(rect()).adjusted(inset, inset, -inset, -inset), 6, 6);
    painter.setRenderHint(QPainter::Antialiasing, false);
    layOut(width(), &painter);
}

void FindingCard::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else if (event->key() == Qt::Key_Space)
        QAbstractButton::keyPressEvent(event);
    else
        event->ignore(); // The list takes the arrow and page keys.
}

} // namespace spanfire::views
