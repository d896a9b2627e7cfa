#include "views/source/source_model.h"

#include "model/analysis/compare/diff_text.h"
#include "views/widgets/labels.h"

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

QVariant sourceAlignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter |
                            (column == SourceModel::Code ? Qt::AlignLeft : Qt::AlignRight));
}

} // namespace

void SourceModel::setListing(std::shared_ptr<const answers::SourceListing> listing) {
    beginResetModel();
    listing_ = std::move(listing);
    textLines_ = listing_ && listing_->text ? static_cast<int>(listing_->text->lines.size()) : 0;
    linesWithoutText_.clear();
    largest_ = 0;
    if (listing_)
        for (const auto& [number, line] : listing_->lines) {
            if (number > textLines_)
                linesWithoutText_.push_back(number);
            for (const int column : {Self, Total})
                largest_ = std::max(largest_, std::abs(figureOf(line, column)));
        }
    endResetModel();
}

std::int64_t SourceModel::numberAt(int row) const {
    return row < textLines_ ? row + 1 : linesWithoutText_[row - textLines_];
}

int SourceModel::rowOf(std::int64_t number) const {
    if (number <= textLines_)
        return static_cast<int>(number - 1);
    return textLines_ + static_cast<int>(std::ranges::lower_bound(linesWithoutText_, number) -
                                         linesWithoutText_.begin());
}

const answers::SourceListing::Line* SourceModel::costAt(int row) const {
    const auto found = listing_->lines.find(numberAt(row));
    return found == listing_->lines.end() ? nullptr : &found->second;
}

const std::string* SourceModel::textAt(int row) const {
    return row < textLines_ ? &listing_->text->lines[row] : nullptr;
}

double SourceModel::figureOf(const answers::SourceListing::Line& line, int column) const {
    if (column == Change)
        return line.change.next - line.change.base;
    if (listing_->basis)
        return column == Self ? line.change.base : line.change.next;
    return static_cast<double>((column == Self ? line.self : line.total).value);
}

double SourceModel::barAt(int row, int column) const {
    const auto* line = costAt(row);
    return line && largest_ > 0 ? std::min(std::abs(figureOf(*line, column)) / largest_, 1.0) : 0;
}

int SourceModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : textLines_ + static_cast<int>(linesWithoutText_.size());
}

int SourceModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString SourceModel::textOf(int row, int column) const {
    if (column == Number)
        return QString::number(numberAt(row));
    const auto* line = costAt(row);
    if (column == Code)
        return textAt(row) ? qs(*textAt(row)) : "in " + qs(line->function);
    const double figure = line ? figureOf(*line, column) : 0;
    if (figure == 0)
        return {};
    return qs(column == Change ? analysis::formatSigned(figure, listing_->unit)
                               : formatValue(figure, listing_->unit));
}

QString SourceModel::tooltipOf(int row) const {
    const auto* line = costAt(row);
    if (!line)
        return {};
    const auto text =
        listing_->basis
            ? QString(line->change.significant ? "The cost of this function changed significantly."
                                               : "The change of this function is not significant.")
            : "Self " + costText(line->self, listing_->unit) + "\nTotal " +
                  costText(line->total, listing_->unit);
    return plainTooltip(text, qs(line->function));
}

QVariant SourceModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return textOf(index.row(), index.column());
    if (role == Qt::ToolTipRole && index.column() != Code)
        return tooltipOf(index.row());
    return role == Qt::TextAlignmentRole ? sourceAlignmentOf(index.column()) : QVariant();
}

QVariant SourceModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr const char* kPlain[] = {"Self", "Total", "", "Line", ""};
    constexpr const char* kCompared[] = {"Base", "New", "Change", "Line", ""};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    if (role == Qt::DisplayRole)
        return QString((listing_ && listing_->basis ? kCompared : kPlain)[section]);
    return role == Qt::TextAlignmentRole ? sourceAlignmentOf(section) : QVariant();
}

} // namespace spanfire::views
