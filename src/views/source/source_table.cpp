#include "views/source/source_table.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr int kSourcePadding = 6;
constexpr int kTabColumns = 4;
constexpr std::size_t kLongestShownLine = 2000; ///< In bytes. Copying gives all of a line.

QColor colourOfToken(SyntaxToken::Kind kind) {
    constexpr QRgb kOnLight[] = {0x7a2fa8, 0x0a56b0, 0x116329, 0x8f4400};
    constexpr QRgb kOnDark[] = {0xd9b3ff, 0x8cc8ff, 0x93dc96, 0xffbd85};
    if (kind == SyntaxToken::Kind::Comment)
        return theme().muted;
    return QColor::fromRgb((theme().dark ? kOnDark : kOnLight)[raw(kind)]);
}

} // namespace

class SourceTable::Painter : public QStyledItemDelegate {
public:
    explicit Painter(SourceTable& table) : QStyledItemDelegate(&table), table_(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto& colours = theme();
        const auto& model = *table_.model_;
        const auto* line = model.costAt(index.row());
        const bool isCode = index.column() == SourceModel::Code;
        auto back = isCode ? colours.surface : blend(colours.surface, colours.window, 0.6);
        if (option.state & QStyle::State_Selected)
            back = colours.selected;
        else if (isCode && line)
            back = blend(back, colours.accent,
                         0.03 + 0.1 * model.barAt(index.row(), SourceModel::Total));
        painter->save();
        painter->fillRect(option.rect, back);
        if (index.column() < SourceModel::Number && line) {
            auto bar = QRectF(option.rect).adjusted(2, 1, -2, -1);
            bar.setLeft(bar.right() - bar.width() * model.barAt(index.row(), index.column()));
            painter->fillRect(bar, barColour(*line, index.column(), back));
        }
        const auto room = option.rect.adjusted(kSourcePadding, 0, -kSourcePadding, 0);
        const auto* text = isCode ? model.textAt(index.row()) : nullptr;
        painter->setPen(text || index.column() < SourceModel::Number ? colours.text
                                                                     : colours.muted);
        if (text)
            paintCode(*painter, room, *text, index.row());
        else
            painter->drawText(room, index.data(Qt::TextAlignmentRole).toInt() | Qt::TextSingleLine,
                              oneLine(index.data().toString()));
        painter->restore();
    }

private:
    static QColor barColour(const answers::SourceListing::Line& line, int column,
                            const QColor& back) {
        const auto& colours = theme();
        if (column != SourceModel::Change)
            return blend(back, colours.accent, 0.22);
        if (!line.change.significant)
            return colours.unchanged;
        return line.change.next > line.change.base ? colours.more : colours.less;
    }

    void paintCode(QPainter& painter, const QRect& room, std::string_view line, int row) const {
        const auto font = fixedFont(table_.font());
        const QFontMetricsF metrics(font);
        QTextLayout text(qs(line.substr(0, kLongestShownLine)) +
                             (line.size() > kLongestShownLine ? "…" : ""),
                         font);
        QTextOption option;
        option.setWrapMode(QTextOption::NoWrap);
        option.setTextDirection(Qt::LeftToRight);
        option.setTabStopDistance(kTabColumns * metrics.horizontalAdvance('0'));
        text.setTextOption(option);
        QList<QTextLayout::FormatRange> formats;
        const auto positionOf = [&](std::size_t bytes) {
            return static_cast<int>(qs(line.substr(0, bytes)).size());
        };
        if (row < std::ssize(table_.syntax_))
            for (const auto& token : table_.syntax_[row]) {
                const int start = positionOf(token.start);
                formats.append({start, positionOf(token.start + token.length) - start, {}});
                formats.back().format.setForeground(colourOfToken(token.kind));
            }
        text.setFormats(formats);
        text.beginLayout();
        text.createLine();
        text.endLayout();
        text.draw(&painter,
                  QPointF(room.left(), room.top() + (room.height() - metrics.height()) / 2));
    }

    SourceTable& table_;
};

SourceTable::SourceTable(AppState& state, QWidget* parent)
    : QTableView(parent), model_(new SourceModel(this)),
      highlighter_(state, this, QueryRunner::Dim::No) {
    setModel(model_);
    setItemDelegate(new Painter(*this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(ContiguousSelection);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSectionsClickable(false);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    addCopyAction(state.actions(), this, [this] { return selectedText(); });
}

void SourceTable::setListing(const std::shared_ptr<const answers::SourceListing>& next,
                             bool keepPlace) {
    const auto* old = listing();
    const bool hasText = next && next->text;
    const bool isSameText = hasText && old && old->text && old->text->path == next->text->path &&
                            old->text->lines == next->text->lines;
    keepPlace = keepPlace && old && next && old->file == next->file;
    const auto line = currentLine();
    const int scroll = verticalScrollBar()->value();
    model_->setListing(next);
    if (!isSameText) {
        syntax_.clear();
        highlighter_.cancel();
        longestLine_ = 0;
    }
    if (!isSameText && hasText) {
        for (const auto& text : next->text->lines)
            longestLine_ = std::max(longestLine_, text.size() + (kTabColumns - 1) *
                                                                    std::ranges::count(text, '\t'));
        highlighter_.start(
            [next](const query::Dataset&, std::stop_token stop) {
                return syntaxOf(next->text->path, next->text->lines, stop);
            },
            [this](Result<Syntax> found, const DatasetPtr&) {
                syntax_ = std::move(found).value_or(Syntax());
                highlighter_.cancel(); // New data does not change the text.
                viewport()->update();
            });
    }
    fitColumns();
    if (next)
        goToLine(keepPlace && line > 0 ? line : next->hottestLine);
    if (keepPlace)
        verticalScrollBar()->setValue(scroll);
}

std::int64_t SourceTable::currentLine() const {
    return currentIndex().isValid() ? model_->numberAt(currentIndex().row()) : 0;
}

void SourceTable::goToLine(std::int64_t number) {
    const auto at = model_->index(model_->rowOf(number), 0);
    updateGeometries();
    setCurrentIndex(at);
    scrollTo(at, PositionAtCenter);
}

void SourceTable::stepToCost(int direction) {
    if (!listing())
        return;
    const auto& lines = listing()->lines;
    auto next = direction > 0 ? lines.upper_bound(currentLine()) : lines.lower_bound(currentLine());
    if (direction < 0)
        next = std::prev(next == lines.begin() ? lines.end() : next);
    goToLine((next == lines.end() ? lines.begin() : next)->first);
}

void SourceTable::fitColumns() {
    const int digit = fontMetrics().horizontalAdvance('0');
    setColumnHidden(SourceModel::Change, !listing() || !listing()->basis);
    int room = viewport()->width();
    for (int column = 0; column < SourceModel::Code; ++column) {
        int widest = (column == SourceModel::Number ? 5 : 9) * digit;
        if (listing())
            for (const auto& [number, line] : listing()->lines) {
                const auto text = model_->index(model_->rowOf(number), column).data().toString();
                if (text.size() * digit > widest)
                    widest = std::max(widest, fontMetrics().horizontalAdvance(text));
            }
        setColumnWidth(column, widest + 2 * kSourcePadding);
        room -= columnWidth(column);
    }
    const auto longest = static_cast<double>(std::min(longestLine_, kLongestShownLine) + 1) *
                         QFontMetricsF(fixedFont(font())).horizontalAdvance('0');
    setColumnWidth(SourceModel::Code, std::max(room, qRound(longest) + 2 * kSourcePadding));
}

void SourceTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

QString SourceTable::selectedText() const {
    QString text;
    for (const auto& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row)
            if (const auto* line = model_->textAt(row))
                text += qs(*line) + '\n';
    return text;
}

} // namespace spanfire::views
