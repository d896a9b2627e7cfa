#pragma once

#include "model/query/samples/caveats.h"
#include "support/datasets.h"
#include "support/story.h"

#include <map>
#include <string>
#include <vector>

namespace spanfire::test {

using Words = std::vector<std::string>;
/// Self and total by function label.
using Functions = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;

inline query::Selection flags(const Words& words) {
    return must(query::fromArguments(words));
}

inline std::string hex(std::uint64_t span) {
    return toHex(SpanId{span});
}

inline std::int64_t totalOf(const query::Dataset& data, const Words& words = {}) {
    return must(query::selectSamples(data, flags(words))).total().value;
}

inline Functions functionsIn(const query::Dataset& data, const query::CallTree& tree) {
    Functions functions;
    for (const auto& row : query::functionRows(tree, data.frames()))
        functions[std::string(data.frames().label(row.frame))] = {row.self.value, row.total.value};
    return functions;
}

inline Functions functionsOf(const query::Dataset& data, const Words& words = {}) {
    return functionsIn(data, must(query::selectSamples(data, flags(words))).tree);
}

inline Words caveatsOf(const query::Dataset& data, const Words& words = {}) {
    const auto selection = flags(words);
    Words texts;
    for (const auto& caveat :
         must(query::caveatsOn(data, selection, must(query::selectSamples(data, selection)))))
        texts.push_back(caveat.text);
    return texts;
}

/// Each path that has a cost of its own, as "main;work".
inline std::map<std::string, std::int64_t> foldedOf(const query::Dataset& data,
                                                    const query::CallTree& tree) {
    std::map<std::string, std::int64_t> folded;
    for (query::Node node = 0; node < tree.size(); ++node) {
        std::string path;
        for (const auto frame : query::pathTo(tree, node))
            path.append(path.empty() ? "" : ";").append(data.frames().label(frame));
        if (tree.self[node].value != 0)
            folded[path] = tree.self[node].value;
    }
    return folded;
}

} // namespace spanfire::test
