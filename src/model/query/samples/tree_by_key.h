#pragma once

#include "model/query/samples/call_tree.h"
#include "model/query/selection/selection.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::query {

class Dataset;
struct SampleSet;

/// The samples that have one value of a key.
struct KeyGroup {
    std::string label;
    std::optional<Matcher> filter; ///< What selects them; none for the rest of many values.
};

/// A call tree whose first level is the values of a key. Node 1 is `groups[0]`, node 2 `groups[1]`
/// and so on; these nodes have the root's frame.
struct TreeByKey {
    CallTree tree;
    std::vector<KeyGroup> groups;
};

/// What selects the samples with this value of the key or, for no value, those that lack the key.
Matcher matcherFor(const std::string& key, const std::optional<std::string>& value);

/// The set must have its tree and have kept its samples. Beyond the 1,000 heaviest values, the
/// rest are one group. With `leavesFirst`, the stacks under each value are inverted.
Result<TreeByKey> treeByKey(const Dataset& data, const SampleSet& samples, const std::string& key,
                            bool leavesFirst, std::stop_token stop = {});

} // namespace spanfire::query
