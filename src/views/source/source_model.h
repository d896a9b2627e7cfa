#pragma once

#include "model/answers/source_listing.h"

#include <QAbstractTableModel>

namespace spanfire::views {

/// A row for each line of the file. After them comes one for each line that has a cost but no text,
/// which without a source folder is all there is.
class SourceModel : public QAbstractTableModel {
public:
    /// In a comparison the first two are the base and the new side; only then is there a change.
    enum Column { Self, Total, Change, Number, Code, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setListing(std::shared_ptr<const answers::SourceListing> listing);
    /// Null if there is none.
    const answers::SourceListing* listing() const { return listing_.get(); }

    std::int64_t numberAt(int row) const;
    int rowOf(std::int64_t number) const;
    /// Null for a line without a cost, and for one without text.
    const answers::SourceListing::Line* costAt(int row) const;
    const std::string* textAt(int row) const;
    /// A figure's size against the largest in the file, from 0 to 1.
    double barAt(int row, int column) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    double figureOf(const answers::SourceListing::Line& line, int column) const;
    QString textOf(int row, int column) const;
    QString tooltipOf(int row) const;

    std::shared_ptr<const answers::SourceListing> listing_;
    int textLines_ = 0;
    std::vector<std::int64_t> linesWithoutText_;
    double largest_ = 0;
};

} // namespace spanfire::views
