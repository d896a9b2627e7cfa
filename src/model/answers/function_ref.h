#pragma once

#include "model/answers/answer.h"

#include <algorithm>

namespace spanfire::answers {

/// A function, and where it is defined.
struct FunctionRef {
    std::string_view name;
    std::string_view label; ///< Tells it from others of its name.
    std::string_view file;  ///< Empty where the profile gives none.
    std::int64_t line = 0;  ///< Its start line, else its lowest sampled line, else zero.

    /// "promo.go:41"
    std::string place() const;
};

class FunctionRefs {
public:
    explicit FunctionRefs(const query::Dataset& data) : data_(&data) {}
    FunctionRef of(query::FrameId frame);

private:
    const query::Dataset* data_;
    std::vector<std::int64_t> firstLines_; ///< Found when a function first lacks a stated line.
};

/// The members "name", "file" and "line".
void writeJson(JsonWriter& json, const FunctionRef& function);

/// By its whole name, or else by an ending that only one has: "matchPromo" for "main.matchPromo".
Result<query::FrameId> findFunction(const query::Dataset& data, std::string_view name);
Parameter functionParameter(std::string& target);

/// Adds the function's place as the table's last column, if any of the functions has one.
void addPlaces(Table& table, const auto& rows, std::string title = "SOURCE") {
    if (std::ranges::all_of(rows, [](const auto& row) { return row.function.file.empty(); }))
        return;
    table.columns.push_back({std::move(title)});
    for (std::size_t at = 0; at < rows.size(); ++at)
        table.rows[at].push_back(rows[at].function.place());
}

} // namespace spanfire::answers
