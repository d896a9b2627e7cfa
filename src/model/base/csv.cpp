#include "model/base/csv.h"

#include "model/base/text.h"

#include <fmt/format.h>

namespace spanfire {

void Csv::add(std::int64_t number) {
    bytes_ += fmt::to_string(number);
}

void Csv::add(double number) {
    bytes_ += fmt::to_string(number);
}

// A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes
// first. Control characters, which a terminal would obey, are written as escapes.
void Csv::add(std::string_view text) {
    const bool startsFormula = trim(text).find_first_of("=+-@") == 0;
    bytes_ += startsFormula ? "\"'" : "\"";
    for (;;) {
        const auto special = text.find_first_of("\r\n\t\"");
        bytes_ += printable(text.substr(0, special));
        if (special == text.npos)
            break;
        bytes_.append(text[special] == '"' ? 2 : 1, text[special]);
        text.remove_prefix(special + 1);
    }
    bytes_ += '"';
}

} // namespace spanfire
