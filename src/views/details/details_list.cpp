#include "views/details/details_list.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

#include <algorithm>

namespace spanfire::views {
namespace {

using Style = DetailsRow::Style;

constexpr int kSideInset = 8;
constexpr int kRowInset = 2;
constexpr qsizetype kLongestValue = 4000;
constexpr std::size_t kMostDetailLines = 1000;

/// Wraps at words where it can and anywhere where it must. Returns the height; paints if asked.
double layOutWrapped(QString text, const QFont& font, const QRectF& room, QPainter* painter) {
    if (text.size() > kLongestValue)
        text = text.left(kLongestValue) + "…";
    QTextLayout layout(text.replace('\n', QChar::LineSeparator).replace('\t', "  ").remove('\r'),
                       font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    double height = 0;
    for (auto line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(room.width());
        line.setPosition({0, height});
        height += QFontMetrics(font).height();
    }
    layout.endLayout();
    if (painter)
        layout.draw(painter, room.topLeft());
    return height;
}

QString hintFor(const DetailsRow& row) {
    if (row.filter)
        return plainTooltip("Click to filter, Alt+click to exclude",
                            qs(query::toText(*row.filter)));
    if (row.style == Style::SourceLine)
        return plainTooltip(row.key);
    return row.style == Style::Code ? plainTooltip("Click to copy") : QString();
}

} // namespace

class DetailsList::Painter : public QStyledItemDelegate {
public:
    explicit Painter(DetailsList& list) : QStyledItemDelegate(&list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        const int width = list_.viewport()->width();
        return {width, qCeil(layOut(list_.lines_[index.row()], QRectF(0, 0, width, 0), nullptr))};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto& [role, row] = list_.lines_[index.row()];
        const auto& colours = theme();
        const bool acts = row.filter || row.open || row.style == Style::Code;
        auto back = row.style == Style::Code ? colours.window : colours.surface;
        if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange))
            back = colours.selected;
        else if (acts && option.state & QStyle::State_MouseOver)
            back = colours.hover;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        auto box = QRectF(option.rect).adjusted(kSideInset / 2.0, 0, -kSideInset / 2.0, 0);
        painter->setBrush(back);
        painter->drawRoundedRect(box, 3, 3);
        if (row.bar > 0) {
            box.setWidth(box.width() * std::min(row.bar, 1.0));
            painter->setBrush(blend(back, colours.accent, 0.13));
            painter->drawRoundedRect(box.adjusted(0, 1, 0, -1), 3, 3);
        }
        layOut(list_.lines_[index.row()], option.rect, painter);
        painter->restore();
    }

private:
    /// Returns the line's height; paints if there is a painter.
    double layOut(const Line& line, const QRectF& rect, QPainter* painter) const {
        const auto& colours = theme();
        const auto& row = line.row;
        auto font = list_.font();
        auto colour = row.isError                            ? colours.error
                      : row.open && row.style != Style::Pair ? colours.accent
                                                             : colours.text;
        double above = kRowInset;
        if (line.role == Role::Title || line.role == Role::Heading) {
            font = boldFont(font);
            above = list_.fontMetrics().height() / 2.0;
        }
        if (line.role == Role::Subtitle || line.role == Role::Heading)
            colour = colours.muted;
        if (row.style == Style::Code || row.style == Style::SourceLine)
            font = fixedFont(font);
        auto room = rect.adjusted(kSideInset, above, -kSideInset, 0);
        room.setWidth(std::max(room.width(), 20.0));
        const auto write = [&](const QString& text, const QColor& pen, const QRectF& where) {
            if (painter)
                painter->setPen(pen);
            return layOutWrapped(text, font, where, painter);
        };
        if (row.style != Style::Pair && row.style != Style::SourceLine)
            return above + write(row.value, colour, room) + kRowInset;

        const QFontMetrics metrics(font);
        const int valueWidth = metrics.horizontalAdvance(oneLine(row.value)) + 1;
        const int keyRoom = static_cast<int>(room.width()) - valueWidth - kSideInset;
        const bool isSource = row.style == Style::SourceLine;
        if (isSource && !row.value.isEmpty()) { // A line with a cost is shown whole.
            write(row.value, colour, room.adjusted(room.width() - valueWidth, 0, kSideInset, 0));
            return above +
                   write(row.key, colours.text, room.adjusted(0, 0, -valueWidth - kSideInset, 0));
        }
        if (isSource ||
            (metrics.horizontalAdvance(row.key) <= keyRoom && !row.value.contains('\n'))) {
            write(metrics.elidedText(oneLine(row.key), Qt::ElideRight, std::max(keyRoom, 0)),
                  colours.muted, room);
            write(row.value, colour, room.adjusted(room.width() - valueWidth, 0, kSideInset, 0));
            return above + metrics.height() + (isSource ? 0 : kRowInset);
        }
        // A short figure stays beside a long name, which wraps.
        if (valueWidth < room.width() / 3 && !row.value.contains('\n')) {
            write(row.value, colour, room.adjusted(room.width() - valueWidth, 0, kSideInset, 0));
            return above + kRowInset +
                   write(row.key, colours.muted, room.adjusted(0, 0, -valueWidth - kSideInset, 0));
        }
        const auto keyHeight = write(row.key, colours.muted, room);
        return above + keyHeight +
               write(row.value, colour, room.adjusted(kSideInset, keyHeight, 0, 0)) + kRowInset;
    }

    DetailsList& list_;
};

DetailsList::DetailsList(AppState& state, QWidget* parent) : QListWidget(parent), state_(state) {
    setItemDelegate(new Painter(*this));
    setSelectionMode(NoSelection);
    setResizeMode(Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListWidget::clicked, this, [this](const QModelIndex& at) {
        activate(lines_[at.row()].row, QApplication::keyboardModifiers() & Qt::AltModifier);
    });
    connect(this, &QListWidget::entered, this, [this](const QModelIndex& at) {
        const auto& row = lines_[at.row()].row;
        viewport()->setCursor(row.filter || row.open || row.style == Style::Code
                                  ? Qt::PointingHandCursor
                                  : Qt::ArrowCursor);
    });
    addCopyAction(state.actions(), this,
                  [this] { return currentRow() < 0 ? QString() : lines_[currentRow()].row.value; });
}

void DetailsList::setPage(const DetailsPage& page, bool keepPlace) {
    std::vector<Line> lines;
    const auto addText = [&](Role role, const QString& text) {
        if (!text.isEmpty())
            lines.push_back({role, {.value = text, .style = Style::Paragraph}});
    };
    addText(Role::Title, page.title);
    addText(Role::Subtitle, page.subtitle);
    for (const auto& section : page.sections) {
        addText(Role::Heading, section.rows.empty() ? QString() : section.title);
        const auto shown = std::min(section.rows.size(), kMostDetailLines);
        for (std::size_t at = 0; at < shown; ++at)
            lines.push_back({Role::Row, section.rows[at]});
        if (shown < section.rows.size())
            addText(Role::Subtitle, QString("and %1 more").arg(section.rows.size() - shown));
    }
    // Items are reused, which keeps the place, and a click that is under way.
    while (std::cmp_greater(count(), lines.size()))
        delete takeItem(count() - 1);
    lines_ = std::move(lines);
    for (int at = 0; std::cmp_less(at, lines_.size()); ++at) {
        const auto& row = lines_[at].row;
        auto* line = at < count() ? item(at) : new QListWidgetItem(this);
        line->setText(row.key.isEmpty() || row.value.isEmpty() ? row.key + row.value
                                                               : row.key + ": " + row.value);
        line->setToolTip(hintFor(row));
    }
    scheduleDelayedItemsLayout();
    if (!keepPlace)
        scrollToTop();
}

void DetailsList::activate(DetailsRow row, bool exclude) {
    if (row.filter && exclude)
        row.filter->op = row.filter->op == query::Matcher::Op::Matches
                             ? query::Matcher::Op::NotMatches
                             : query::Matcher::Op::NotEqual;
    if (row.filter) {
        // Filtering a single span is pointless, so the selection widens to find others like it.
        state_.filter(*row.filter, AppState::Widen::Yes);
    } else if (row.open) {
        row.open();
    } else if (row.style == Style::Code) {
        state_.copy(row.value);
    }
}

void DetailsList::keyPressEvent(QKeyEvent* event) {
    if (currentRow() >= 0 && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        activate(lines_[currentRow()].row, event->modifiers() & Qt::AltModifier);
    else
        QListWidget::keyPressEvent(event);
}

void DetailsList::contextMenuEvent(QContextMenuEvent* event) {
    const int at =
        event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()).row() : currentRow();
    if (at < 0)
        return;
    const auto row = lines_[at].row;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (row.filter) {
        menu->addAction("Filter by it", this, [this, row] { activate(row, false); });
        menu->addAction("Exclude it", this, [this, row] { activate(row, true); });
    }
    menu->addAction("Copy", this, [this, row] {
        state_.copy(row.style == Style::SourceLine || row.value.isEmpty() ? row.key : row.value);
    });
    menu->popup(event->globalPos());
}

} // namespace spanfire::views
