#include "model/query/samples/cost_by_keys.h"

#include "model/query/selection/key_values.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace spanfire::query {

CostByKeys::CostByKeys(const Dataset& data, const SampleSet& samples) : data_(&data) {
    Memo<std::size_t> latestCell; // By labels, from 1.
    for (const auto& group : samples.groups) {
        const auto& profile = data.profile(group.run.profile);
        auto rows = data.rowsOf(group.run);
        const auto subject = static_cast<std::uint32_t>(subjects_.size());
        subjects_.push_back({data.sourcesOf(group.run.profile), profile.attributes, profile.scope,
                             group.resource, group.span});
        for (const auto& sample : samples.samplesOf(group)) {
            const auto labels = rows.seek(sample.row).labels();
            auto& cell = latestCell[raw(labels)];
            if (cell == 0 || cells_[cell - 1].subject != subject) {
                cells_.push_back({subject, labels});
                cell = cells_.size();
            }
            cells_[cell - 1].cost += sample.cost;
        }
    }
}

std::vector<std::string> CostByKeys::keys() const {
    const auto& dictionary = data_->dictionary();
    const auto& tree = data_->spans();
    std::set<std::string_view> keys;
    Memo<bool> seenSets;
    Memo<bool> seenSpans;
    const auto addSet = [&](data::AttributesId set) {
        if (!std::exchange(seenSets[raw(set)], true))
            for (const auto& attribute : dictionary[set])
                keys.insert(dictionary[attribute.key]);
    };
    const auto addOrigin = [&](const auto& record) {
        addSet(record.attributes);
        addSet(dictionary[record.scope].attributes);
        addSet(dictionary[record.resource].attributes);
    };
    for (const auto& cell : cells_)
        addSet(cell.labels);
    for (const auto& subject : subjects_) {
        addOrigin(subject);
        if (subject.span == kNoSpan)
            continue;
        keys.insert("span.name");
        addOrigin(tree[subject.span]);
        for (auto span = subject.span;
             span != kNoSpan && !std::exchange(seenSpans[raw(span)], true);
             span = tree.parent(span))
            addSet(tree[span].attributes);
    }
    return {keys.begin(), keys.end()};
}

std::vector<std::string> CostByKeys::labelKeys(std::size_t mostValues) const {
    const auto& dictionary = data_->dictionary();
    absl::flat_hash_map<data::StringId, absl::flat_hash_set<std::uint64_t>> values;
    Memo<bool> seen;
    for (const auto& cell : cells_)
        if (!std::exchange(seen[raw(cell.labels)], true))
            for (const auto& label : dictionary[cell.labels])
                if (auto& known = values[label.key]; known.size() <= mostValues)
                    known.insert(mixHash(raw(label.value.text), label.value.number));
    std::vector<std::string> keys;
    for (const auto& [key, known] : values)
        if (known.size() <= mostValues)
            keys.emplace_back(dictionary[key]);
    std::ranges::sort(keys);
    return keys;
}

Result<std::vector<KeyedCost>> CostByKeys::splitBy(std::span<const std::string> keys,
                                                   std::stop_token stop) const {
    using Values = std::vector<KeyValues::ValueId>;
    std::deque<KeyValues> lookups;
    for (const auto& key : keys)
        lookups.emplace_back(*data_, key);
    absl::flat_hash_map<Values, Cost> sums;
    Values ofSubject(keys.size());
    Values values(keys.size());
    for (std::size_t at = 0; at < cells_.size(); ++at) {
        if (at % 4096 == 0 && stop.stop_requested())
            return cancelled();
        const auto& cell = cells_[at];
        for (std::size_t key = 0; key < keys.size(); ++key) {
            if (at == 0 || cells_[at - 1].subject != cell.subject)
                ofSubject[key] = lookups[key].of(subjects_[cell.subject]);
            const auto own = lookups[key].in(cell.labels);
            values[key] = own != KeyValues::kMissing ? own : ofSubject[key];
        }
        sums[values] += cell.cost;
    }

    std::vector<KeyedCost> rows;
    for (const auto& [ids, cost] : sums) {
        if (cost.value == 0)
            continue;
        auto& row = rows.emplace_back(KeyedCost{.cost = cost});
        row.values.resize(keys.size());
        for (std::size_t key = 0; key < keys.size(); ++key)
            if (ids[key] != KeyValues::kMissing)
                row.values[key] = lookups[key].text(ids[key]);
    }
    const auto weight = [](const KeyedCost& row) {
        return std::abs(static_cast<long double>(row.cost.value));
    };
    std::ranges::sort(rows, [&](const KeyedCost& a, const KeyedCost& b) {
        return weight(a) != weight(b) ? weight(a) > weight(b) : a.values < b.values;
    });
    return rows;
}

} // namespace spanfire::query
