#include "views/widgets/statement_list.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QAbstractListModel>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

namespace spanfire::views {
namespace {

constexpr int kMostTitleLines = 4;

/// The last line is elided if there is more.
QStringList wrapLines(const QString& words, const QFont& font, int width, int mostLines) {
    const auto text = oneLine(words);
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (auto line = layout.createLine(); line.isValid() && !text.isEmpty();
         line = layout.createLine()) {
        line.setLineWidth(width);
        if (lines.size() + 1 >= mostLines) {
            lines.append(
                QFontMetrics(font).elidedText(text.mid(line.textStart()), Qt::ElideRight, width));
            break;
        }
        lines.append(text.mid(line.textStart(), line.textLength()));
    }
    layout.endLayout();
    return lines;
}

QString wordsOf(const Statement& statement) {
    QStringList parts{statement.title, statement.figure, statement.detail};
    parts.removeAll(QString());
    return parts.join('\n');
}

} // namespace

class StatementList::Model : public QAbstractListModel {
public:
    explicit Model(StatementList* list)
        : QAbstractListModel(list), statements_(list->statements_) {}

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(statements_.size());
    }
    Qt::ItemFlags flags(const QModelIndex& index) const override {
        return index.isValid() ? Qt::ItemIsEnabled : Qt::NoItemFlags;
    }
    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const auto& statement = statements_.at(index.row());
        if (role == Qt::ToolTipRole)
            return plainTooltip(statement.tooltip.isEmpty() ? wordsOf(statement)
                                                            : statement.tooltip);
        return role == Qt::AccessibleTextRole ? wordsOf(statement) : QVariant();
    }

    /// With as many rows as before, a click that is under way survives.
    void replace(std::vector<Statement> statements) {
        const bool reshaped = statements.size() != statements_.size();
        if (reshaped)
            beginResetModel();
        statements_ = std::move(statements);
        if (reshaped)
            endResetModel();
    }

private:
    std::vector<Statement>& statements_;
};

class StatementList::Painter : public QStyledItemDelegate {
public:
    explicit Painter(StatementList* list) : QStyledItemDelegate(list), list_(*list) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        const auto& statement = list_.statements_.at(index.row());
        const auto [title, detail] = linesOf(statement);
        return {list_.viewport()->width(),
                static_cast<int>(title.size() + detail.size()) * lineHeight() + topGap(statement) +
                    1};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto& statement = list_.statements_.at(index.row());
        const auto& colours = theme();
        painter->save();
        if (statement.marked || (statement.open && option.state & QStyle::State_MouseOver))
            painter->fillRect(option.rect, statement.marked ? colours.selected : colours.hover);
        if (statement.startsGroup && index.row() > 0)
            painter->fillRect(QRect(option.rect.topLeft(), QSize(option.rect.width(), 1)),
                              colours.line);
        if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange)) {
            painter->setPen(colours.accent);
            painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
        }
        QRect line(option.rect.left() + margin(), option.rect.top() + topGap(statement),
                   textWidth(), lineHeight());
        painter->setFont(list_.font());
        painter->setPen(statement.look == Statement::Look::Muted ? colours.muted : colours.text);
        painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, statement.figure);
        const auto draw = [&](const QStringList& lines, const QFont& font, const QColor& colour) {
            painter->setFont(font);
            painter->setPen(colour);
            for (const auto& text : lines) {
                painter->drawText(line, Qt::AlignLeft | Qt::AlignVCenter, text);
                line.translate(0, lineHeight());
            }
        };
        const auto [title, detail] = linesOf(statement);
        draw(title, titleFont(statement), titleColour(statement));
        draw(detail, list_.font(), statement.marked ? colours.text : colours.muted);
        painter->restore();
    }

private:
    int lineHeight() const { return list_.fontMetrics().height(); }
    int margin() const { return lineHeight() / 2; }
    int topGap(const Statement& statement) const {
        return statement.startsGroup ? lineHeight() / 4 : 1;
    }
    int textWidth() const {
        return std::max(list_.viewport()->width() - 2 * margin(), lineHeight());
    }

    QFont titleFont(const Statement& statement) const {
        return statement.look == Statement::Look::Strong ? boldFont(list_.font()) : list_.font();
    }
    static QColor titleColour(const Statement& statement) {
        if (statement.look == Statement::Look::Muted && !statement.marked)
            return theme().muted;
        return statement.open && !statement.marked ? theme().accent : theme().text;
    }

    std::pair<QStringList, QStringList> linesOf(const Statement& statement) const {
        const bool hasFigure = !statement.figure.isEmpty();
        const int taken =
            hasFigure ? list_.fontMetrics().horizontalAdvance(statement.figure) + margin() : 0;
        return {wrapLines(statement.title, titleFont(statement), std::max(textWidth() - taken, 1),
                          hasFigure ? 1 : kMostTitleLines),
                wrapLines(statement.detail, list_.font(), textWidth(), statement.detailLines)};
    }

    const StatementList& list_;
};

StatementList::StatementList(QWidget* parent) : QListView(parent), model_(new Model(this)) {
    setModel(model_);
    setItemDelegate(new Painter(this));
    setSelectionMode(NoSelection);
    setResizeMode(Adjust);
    setWordWrap(true); // So that a new width lays the rows out again.
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListView::clicked, this, &StatementList::open);
}

void StatementList::setStatements(std::vector<Statement> statements) {
    const int position = verticalOffset();
    model_->replace(std::move(statements));
    doItemsLayout();
    verticalScrollBar()->setSingleStep(fontMetrics().height());
    verticalScrollBar()->setValue(position);
    viewport()->update();
}

QString StatementList::text() const {
    QStringList lines;
    for (const auto& statement : statements_)
        lines.append(wordsOf(statement));
    return lines.join('\n');
}

void StatementList::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        open(currentIndex());
    else
        QListView::keyPressEvent(event);
}

void StatementList::mouseMoveEvent(QMouseEvent* event) {
    const auto index = indexAt(event->position().toPoint());
    const bool opens = index.isValid() && statements_[index.row()].open;
    viewport()->setCursor(opens ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QListView::mouseMoveEvent(event);
}

void StatementList::open(const QModelIndex& index) {
    // A copy, since it may replace the statements.
    if (const auto action = index.isValid() ? statements_[index.row()].open : nullptr)
        action();
}

} // namespace spanfire::views
