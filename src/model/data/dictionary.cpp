#include "model/data/dictionary.h"

namespace spanfire::data {

std::size_t Dictionary::memoryBytes() const {
    return std::apply([](const auto&... each) { return (each.items.span().size_bytes() + ...); },
                      tables);
}

} // namespace spanfire::data
