#include "views/widgets/table_view.h"

#include "views/widgets/labels.h"
#include "views/widgets/table_cell_painter.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include <algorithm>
#include <numeric>

namespace spanfire::views {
namespace {

constexpr std::size_t kSortedAtOnce = 2000;
constexpr int kLeastSharedChars = 16;

/// Empty for the given order.
using RowOrder = std::vector<std::uint32_t>;

RowOrder sortedRows(const TableRows& rows, int column, Qt::SortOrder direction) {
    if (column < 0 || !rows.sortKey)
        return {};
    std::vector<SortKey> keys;
    keys.reserve(rows.count);
    for (std::size_t row = 0; row < rows.count; ++row)
        keys.push_back(rows.sortKey(row, column));
    RowOrder order(rows.count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
        return direction == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a];
    });
    return order;
}

int positionOf(const TableRows& rows, const RowOrder& order,
               std::optional<std::uint64_t> identity) {
    for (std::size_t at = 0; identity && rows.identity && at < rows.count; ++at)
        if (rows.identity(order.empty() ? at : order[at]) == *identity)
            return static_cast<int>(at);
    return -1;
}

} // namespace

struct TableView::Content {
    TableRows rows;
    std::function<void(std::size_t)> picked;
    std::function<void(std::size_t)> browsed;
};

class TableView::Model : public QAbstractTableModel {
public:
    Model(std::vector<TableColumn> all, QObject* parent)
        : QAbstractTableModel(parent), columns(std::move(all)) {}

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : count_;
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(columns.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(index.column());
        return role == Qt::DisplayRole ? cellAt(index).text : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
            return {};
        if (role == Qt::DisplayRole && section == arrowColumn)
            return columns[section].title + (arrow == Qt::AscendingOrder ? " ▴" : " ▾");
        if (role == Qt::DisplayRole)
            return columns[section].title;
        if (role == Qt::ToolTipRole)
            return plainTooltip(columns[section].help);
        return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
    }

    std::size_t rowAt(int position) const { return order->empty() ? position : (*order)[position]; }
    TableCell cellAt(const QModelIndex& index) const {
        return content->rows.cell(rowAt(index.row()), index.column());
    }

    /// Only the difference in length is announced, since a reset would lose the scroll position.
    void show(std::shared_ptr<const Content> next, std::shared_ptr<const RowOrder> nextOrder) {
        const int count = static_cast<int>(next->rows.count);
        if (count < count_) {
            beginRemoveRows({}, count, count_ - 1);
            count_ = count;
            endRemoveRows();
        }
        content = std::move(next);
        order = std::move(nextOrder);
        if (count_ > 0)
            emit dataChanged(index(0, 0), index(count_ - 1, columnCount() - 1));
        if (count > count_) {
            beginInsertRows({}, count_, count - 1);
            count_ = count;
            endInsertRows();
        }
    }

    /// Half a number would read as another number, so a column grows to hold the figures that come
    /// into sight. Returns whether one grew.
    bool widenForFigures(const QTableView& table) {
        const auto metrics = table.fontMetrics();
        const int digit = metrics.horizontalAdvance('0');
        const int first = table.verticalScrollBar()->value();
        const int end = std::min(count_, first + 1 + table.height() / metrics.height());
        bool grew = false;
        for (int at = 0; at < columnCount(); ++at) {
            auto& chars = columns[at].chars;
            for (int row = first; row < end && columns[at].numeric && chars > 0; ++row) {
                const auto text = cellAt(index(row, at)).text;
                const int needed =
                    text.size() > chars ? metrics.horizontalAdvance(text) / digit + 1 : 0;
                grew |= needed > chars;
                chars = std::max(chars, needed);
            }
        }
        return grew;
    }

    void titlesChanged() { emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1); }

    std::vector<TableColumn> columns;
    std::shared_ptr<const Content> content;
    std::shared_ptr<const RowOrder> order;
    std::pair<int, Qt::SortOrder> sortedBy{-1, Qt::DescendingOrder};
    int arrowColumn = -1;
    Qt::SortOrder arrow = Qt::DescendingOrder;

private:
    QVariant alignmentOf(int column) const {
        return static_cast<int>(Qt::AlignVCenter |
                                (columns[column].numeric ? Qt::AlignRight : Qt::AlignLeft));
    }

    int count_ = 0;
};

TableView::TableView(AppState& state, std::vector<TableColumn> columns, QWidget* parent)
    : QTableView(parent), state_(state), model_(new Model(std::move(columns), this)),
      latest_(std::make_shared<Content>()), wanted_(model_->columns.size(), true) {
    setModel(model_);
    setItemDelegate(
        new TableCellPainter(*this, [this](const QModelIndex& at) { return model_->cellAt(at); }));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setAutoScroll(false);
    setTabKeyNavigation(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 7 / 5);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setMinimumSectionSize(1);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this, [this](int column) {
        const bool ascending = column == model_->arrowColumn ? model_->arrow == Qt::DescendingOrder
                                                             : !model_->columns[column].numeric;
        model_->arrowColumn = sortColumn_ = column;
        model_->arrow = sortOrder_ = ascending ? Qt::AscendingOrder : Qt::DescendingOrder;
        model_->titlesChanged();
        scrollToTop();
        arrange(false);
    });
    connect(this, &QTableView::clicked, this,
            [this](const QModelIndex& at) { choose(at.row(), true); });
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, [this] {
        if (model_->widenForFigures(*this))
            fitColumns();
    });
    addCopyAction(state.actions(), this, [this] { return copiedText(); });
}

void TableView::setRows(TableRows rows, std::function<void(std::size_t)> picked,
                        std::function<void(std::size_t)> browsed) {
    latest_ = makeSharedFreedOffUiThread<Content>(
        Content{std::move(rows), std::move(picked), std::move(browsed)});
    arrange(false);
}

void TableView::setColumnTitle(int column, const QString& title) {
    model_->columns[column].title = title;
    model_->titlesChanged();
    fitColumns();
}

void TableView::setColumnShown(int column, bool shown) {
    if (wanted_[column] == shown)
        return;
    wanted_[column] = shown;
    fitColumns();
}

void TableView::showGivenOrder(int column, Qt::SortOrder order) {
    model_->arrowColumn = column;
    model_->arrow = order;
    model_->titlesChanged();
    if (std::exchange(sortColumn_, -1) != -1)
        arrange(false);
}

void TableView::mark(std::optional<std::uint64_t> identity, bool scrollToIt) {
    if (std::exchange(marked_, identity) != identity)
        arrange(scrollToIt);
}

void TableView::step(int direction) {
    const int from = selectionModel()->hasSelection() ? currentIndex().row() : -1;
    const int position = std::max(0, from + direction);
    if (position < model_->rowCount())
        choose(position, false);
}

void TableView::arrange(bool scrollToMark) {
    using Arranged = std::pair<std::shared_ptr<const RowOrder>, int>;
    const std::pair sortBy(sortColumn_, sortOrder_);
    const bool sorted = model_->content == latest_ && model_->sortedBy == sortBy;
    const auto work = [content = latest_, known = sorted ? model_->order : nullptr, sortBy,
                       marked = marked_] {
        const auto order = known ? known
                                 : std::make_shared<const RowOrder>(
                                       sortedRows(content->rows, sortBy.first, sortBy.second));
        return Arranged(order, positionOf(content->rows, *order, marked));
    };
    // A sort of older rows is still shown, or a stream of new rows could keep the table from
    // updating.
    const auto show = [this, content = latest_, sortBy, scrollToMark, marked = marked_,
                       generation = ++generation_](const Arranged& arranged) {
        if (generation < shownGeneration_)
            return;
        shownGeneration_ = generation;
        model_->show(content, arranged.first);
        model_->sortedBy = sortBy;
        if (model_->widenForFigures(*this))
            fitColumns();
        viewport()->update();
        if (marked != marked_)
            return;
        const auto at = model_->index(arranged.second, 0);
        selectionModel()->setCurrentIndex(at, QItemSelectionModel::ClearAndSelect |
                                                  QItemSelectionModel::Rows);
        if (!at.isValid())
            clearSelection();
        else if (scrollToMark)
            scrollTo(at);
    };
    if (latest_->rows.count <= kSortedAtOnce || (sortColumn_ < 0 && !marked_))
        show(work());
    else
        state_.workers().run(this, work, show);
}

void TableView::fitColumns() {
    const auto& columns = model_->columns;
    const int digit = fontMetrics().horizontalAdvance('0');
    const auto leastWidth = [&](const TableColumn& column) {
        return 2 * digit + std::max(digit * (column.chars > 0 ? column.chars : kLeastSharedChars),
                                    fontMetrics().horizontalAdvance(column.title + " ▾"));
    };
    auto shown = wanted_;
    int spare = viewport()->width();
    std::vector<std::size_t> droppable;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        spare -= shown[at] ? leastWidth(columns[at]) : 0;
        if (shown[at] && columns[at].dropOrder > 0)
            droppable.push_back(at);
    }
    std::ranges::stable_sort(droppable, {}, [&](std::size_t at) { return columns[at].dropOrder; });
    for (; spare < 0 && !droppable.empty(); droppable.pop_back()) {
        shown[droppable.back()] = false;
        spare += leastWidth(columns[droppable.back()]);
    }
    int sharing = 0;
    for (std::size_t at = 0; at < columns.size(); ++at)
        sharing += shown[at] && columns[at].chars == 0 ? 1 : 0;
    for (int at = 0; at < model_->columnCount(); ++at) {
        setColumnHidden(at, !shown[at]);
        const int extra = columns[at].chars == 0 && shown[at] ? spare / sharing : 0;
        setColumnWidth(at, std::max(4 * digit, leastWidth(columns[at]) + extra));
    }
}

void TableView::choose(int position, bool picked) {
    const auto content = model_->content;
    const auto row = model_->rowAt(position);
    if (content->rows.identity)
        marked_ = content->rows.identity(row);
    const auto at = model_->index(position, 0);
    setCurrentIndex(at);
    scrollTo(at);
    if (const auto& chosen = picked ? content->picked : content->browsed)
        chosen(row);
}

QString TableView::copiedText() const {
    QStringList cells;
    for (int column = 0; currentIndex().isValid() && column < model_->columnCount(); ++column)
        if (wanted_[column])
            cells.append(model_->cellAt(currentIndex().siblingAtColumn(column)).text);
    return cells.join('\t');
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (model_->widenForFigures(*this) || event->size().width() != event->oldSize().width())
        fitColumns();
}

void TableView::keyPressEvent(QKeyEvent* event) {
    const int from = currentIndex().row();
    const int page = std::max(1, verticalScrollBar()->pageStep());
    const std::pair<Qt::Key, int> targets[] = {{Qt::Key_Up, from - 1},
                                               {Qt::Key_Down, from + 1},
                                               {Qt::Key_PageUp, from - page},
                                               {Qt::Key_PageDown, from + page},
                                               {Qt::Key_Home, 0},
                                               {Qt::Key_End, model_->rowCount()},
                                               {Qt::Key_Return, from},
                                               {Qt::Key_Enter, from}};
    for (const auto& [key, target] : targets)
        if (event->key() == key && model_->rowCount() > 0)
            return choose(std::clamp(target, 0, model_->rowCount() - 1),
                          key == Qt::Key_Return || key == Qt::Key_Enter);
    event->ignore();
}

} // namespace spanfire::views
