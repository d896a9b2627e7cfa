#include "views/query/result_table.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include <algorithm>

namespace spanfire::views {

class ResultTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void show(answers::SqlAnswer answer, DatasetPtr data) {
        beginResetModel();
        answer_ = makeSharedFreedOffUiThread<answers::SqlAnswer>(std::move(answer));
        data_ = std::move(data);
        numeric_.clear();
        for (std::size_t column = 0; column < answer_->columns.size(); ++column)
            numeric_.push_back(isNumeric(*answer_, column));
        endResetModel();
    }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(answer_->rows.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(answer_->columns.size());
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        constexpr qsizetype kLongCell = 40;
        switch (role) {
        case Qt::DisplayRole:
            return oneLine(textAt(cell));
        case Qt::TextAlignmentRole:
            return alignmentOf(cell.column());
        case Qt::ForegroundRole:
            return spanAt(cell) ? theme().accent : theme().text;
        case Qt::FontRole: {
            QFont font;
            font.setUnderline(spanAt(cell).has_value());
            return font;
        }
        case Qt::ToolTipRole:
            if (const auto text = textAt(cell); text.size() > kLongCell)
                return plainTooltip(oneLine(text));
            return spanAt(cell) ? "Select this span" : QVariant();
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal)
            return {};
        if (role == Qt::DisplayRole)
            return oneLine(qs(answer_->columns[section]));
        return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
    }

    QString textAt(const QModelIndex& cell) const {
        return qs(answers::textOf(answer_->rows[cell.row()][cell.column()]));
    }

    /// Where spans of several traces have the id, a trace id in the same row decides.
    std::optional<query::SpanRef> spanAt(const QModelIndex& cell) const {
        if (!cell.isValid())
            return std::nullopt;
        const auto& row = answer_->rows[cell.row()];
        const auto* text = std::get_if<std::string>(&row[cell.column()]);
        const auto id = text ? spanIdFromHex(*text) : std::nullopt;
        const auto spans = id ? data_->spans().findAll(*id) : std::vector<query::SpanIndex>();
        for (const auto span : spans)
            if (const auto trace = data_->spans()[span].trace;
                spans.size() == 1 || std::ranges::count(row, sql::Value(toHex(trace))) != 0)
                return query::SpanRef{trace, *id};
        return spans.empty() ? std::nullopt : std::optional(query::SpanRef{{}, *id});
    }

private:
    QVariant alignmentOf(int column) const {
        return static_cast<int>(Qt::AlignVCenter |
                                (numeric_[column] ? Qt::AlignRight : Qt::AlignLeft));
    }

    std::shared_ptr<const answers::SqlAnswer> answer_ = std::make_shared<answers::SqlAnswer>();
    DatasetPtr data_;
    std::vector<bool> numeric_;
};

ResultTable::ResultTable(AppState& state, std::function<void(query::SpanRef)> followLink)
    : model_(new Model(this)), followLink_(std::move(followLink)) {
    constexpr int kRowsMeasured = 100;
    setModel(model_);
    setAccessibleName("Query result");
    setShowGrid(false);
    setWordWrap(false);
    setMouseTracking(true);
    setTabKeyNavigation(false);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 7 / 5);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(kRowsMeasured);
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& cell) { follow(cell); });
    addCopyAction(state.actions(), this, [this] { return copiedText(); });
}

void ResultTable::present(answers::SqlAnswer answer, DatasetPtr data, bool keepPlace) {
    constexpr int kWidestColumnChars = 48;
    const auto widths = horizontalHeader()->saveState();
    const int top = verticalScrollBar()->value();
    model_->show(std::move(answer), std::move(data));
    if (keepPlace) {
        horizontalHeader()->restoreState(widths);
        verticalScrollBar()->setValue(top);
        return;
    }
    scrollToTop();
    resizeColumnsToContents();
    const int digit = fontMetrics().horizontalAdvance('0');
    for (int column = 0; column < model_->columnCount(); ++column)
        setColumnWidth(column, std::min(columnWidth(column) + digit, kWidestColumnChars * digit));
}

void ResultTable::follow(const QModelIndex& cell) {
    if (const auto span = model_->spanAt(cell))
        followLink_(*span);
}

QString ResultTable::copiedText() const {
    QStringList lines;
    for (const auto& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row) {
            QStringList cells;
            for (int column = range.left(); column <= range.right(); ++column)
                cells.append(model_->textAt(model_->index(row, column)));
            lines.append(cells.join('\t'));
        }
    return lines.join('\n');
}

void ResultTable::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        follow(currentIndex());
    else
        QTableView::keyPressEvent(event);
}

void ResultTable::mouseMoveEvent(QMouseEvent* event) {
    viewport()->setCursor(model_->spanAt(indexAt(event->pos())) ? Qt::PointingHandCursor
                                                                : Qt::ArrowCursor);
    QTableView::mouseMoveEvent(event);
}

} // namespace spanfire::views
