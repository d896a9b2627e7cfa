#include "model/base/suggestion.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace spanfire {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> twoBack(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        std::swap(twoBack, previous);
        std::swap(previous, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1,
                               previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], twoBack[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

std::string didYouMean(std::string_view word, std::span<const std::string_view> known) {
    constexpr std::size_t kLongestWord = 200; // The distance takes quadratic time.
    if (word.empty() || word.size() > kLongestWord)
        return {};
    const auto typed = lowerCase(word);
    std::size_t tooFar = word.size() < 6 ? 2 : 3;
    std::string_view nearest;
    for (const auto each : known) {
        if (each.empty() ||
            std::max(each.size(), word.size()) - std::min(each.size(), word.size()) >= tooFar)
            continue;
        if (const auto distance = editDistance(typed, lowerCase(each)); distance < tooFar) {
            tooFar = distance;
            nearest = each;
        }
    }
    return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

} // namespace spanfire
