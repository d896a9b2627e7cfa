#pragma once

#include "model/data/dictionary.h"
#include "model/query/selection/selection.h"

#include <QString>

#include <functional>
#include <optional>
#include <vector>

namespace spanfire::views {

/// A line of the Details view. All text is plain.
struct DetailsRow {
    enum class Style {
        Pair,       ///< The key and the value.
        Paragraph,  ///< The value alone, wrapped.
        Code,       ///< The value alone in a fixed font, to be copied.
        SourceLine, ///< The key in a fixed font, cut to leave room for the value.
    };

    QString key;
    QString value;
    Style style = Style::Pair;
    std::optional<query::Matcher> filter; ///< A click adds it; Alt+click adds its opposite.
    std::function<void()> open;           ///< Else a click calls this.
    double bar = 0;                       ///< A share, drawn behind the row.
    bool isError = false;
};

struct DetailsSection {
    QString title;
    std::vector<DetailsRow> rows; ///< A section without any is not shown.
};

struct DetailsPage {
    QString title;
    QString subtitle;
    std::vector<DetailsSection> sections;
};

/// A row for each attribute, sorted by key. If `filters`, a click on one filters by it.
std::vector<DetailsRow> attributeRows(const data::Dictionary& dictionary, data::AttributesId set,
                                      bool filters = true);

} // namespace spanfire::views
