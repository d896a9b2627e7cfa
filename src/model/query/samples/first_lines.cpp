#include "model/query/samples/first_lines.h"

#include <algorithm>

namespace spanfire::query {

std::vector<std::int64_t> firstLines(const Dataset& data) {
    const auto& dictionary = data.dictionary();
    std::vector<std::int64_t> lowest(data.frames().size());
    for (std::uint32_t id = 0; id < dictionary.count<data::LocationId>(); ++id) {
        const data::LocationId location{id};
        const auto frames = data.frames().of(location);
        const auto lines = dictionary[dictionary[location].lines];
        for (std::size_t at = 0; at < std::min(lines.size(), frames.size()); ++at) {
            const auto frame = frames[frames.size() - 1 - at];
            const auto line = lines[at].line;
            auto& known = lowest[raw(frame)];
            if (line > 0 && (known == 0 || line < known) &&
                dictionary[lines[at].function].file ==
                    dictionary[data.frames()[frame].function].file)
                known = line;
        }
    }
    return lowest;
}

} // namespace spanfire::query
