#pragma once

#include <string>
#include <string_view>

/// Takes out of a text what differs from one request to the next.
namespace spanfire::analysis::diagnosis {

/// "GET /users/{id}" for "GET /users/42". Numbers, UUIDs and long runs of hex digits are ids.
std::string foldIds(std::string_view text);

/// An expression that matches every text which folds to this one.
std::string patternOfFolded(std::string_view folded);

/// "SELECT * FROM t WHERE id IN (?)" for "SELECT * FROM t WHERE id IN (1, 'b')". Empty if it is not
/// SQL: the arguments of other stores are keys, and their span names already give the command.
std::string foldStatement(std::string_view statement);

struct UrlParts {
    std::string_view host; ///< With its port, if it has one.
    std::string_view path; ///< Without the query.
};

/// Takes a whole URL, or a path alone.
UrlParts splitUrl(std::string_view url);

} // namespace spanfire::analysis::diagnosis
