#include "model/ingest/prepare.h"

#include "model/data/fingerprints.h"
#include "model/store/packing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace spanfire::ingest {
namespace {

using data::Fingerprints;

using store::KeySalt;

/// Leaves the empty link first, then each link that is used, once and in order.
void tidyLinks(data::Profile& profile) {
    std::vector<bool> used(profile.links.size());
    for (const auto link : profile.samples.link)
        used[link] = true;
    std::vector<std::pair<data::Link, std::uint32_t>> order;
    for (std::uint32_t link = 0; link < profile.links.size(); ++link)
        if (used[link])
            order.emplace_back(profile.links[link], link);
    std::ranges::sort(order, [](auto& a, auto& b) { return a.first.fields() < b.first.fields(); });

    std::vector<std::uint32_t> renumbered(profile.links.size());
    profile.links = {data::Link{}};
    for (const auto& [link, was] : order) {
        if (link != profile.links.back())
            profile.links.push_back(link);
        renumbered[was] = static_cast<std::uint32_t>(profile.links.size() - 1);
    }
    for (auto& link : profile.samples.link)
        link = renumbered[link];
}

std::vector<std::uint32_t> rowsByLinkAndTime(const data::Profile& profile) {
    const auto& samples = profile.samples;
    std::vector<std::uint32_t> ends(profile.links.size() + 1);
    for (const auto link : samples.link)
        ++ends[link + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::uint32_t> order(samples.size());
    for (std::uint32_t row = 0; row < order.size(); ++row)
        order[ends[samples.link[row]]++] = row;
    for (std::size_t link = 0; link < profile.links.size() && !samples.timeNs.empty(); ++link)
        std::sort(order.begin() + (link == 0 ? 0 : ends[link - 1]), order.begin() + ends[link],
                  [&](std::uint32_t a, std::uint32_t b) {
                      return std::pair(samples.timeNs[a], a) < std::pair(samples.timeNs[b], b);
                  });
    return order;
}

template <class T>
void reorder(std::vector<T>& column, const std::vector<std::uint32_t>& order) {
    std::vector<T> sorted(column.size());
    for (std::size_t at = 0; at < column.size(); ++at)
        sorted[at] = column[order[at]];
    column = std::move(sorted);
}

void sortRows(data::Profile& profile) {
    tidyLinks(profile);
    const auto order = rowsByLinkAndTime(profile);
    auto& samples = profile.samples;
    reorder(samples.stack, order);
    reorder(samples.attributes, order);
    reorder(samples.link, order);
    reorder(samples.timeNs, order);
    for (auto& column : samples.values)
        reorder(column, order);
}

/// Logs and metric points have no id. Identical ones within a batch are separate events, numbered
/// in order and all kept. Identical ones in another batch count as that batch sent again.
template <class Record>
std::vector<store::Key> contentKeys(const std::vector<Record>& records, KeySalt salt,
                                    const Fingerprints& fingerprints) {
    std::unordered_map<std::uint64_t, std::uint64_t> turns;
    std::vector<store::Key> keys;
    keys.reserve(records.size());
    for (const auto& record : records) {
        const auto content = Fingerprints::combine(raw(salt), fingerprints.of(record));
        keys.push_back(Fingerprints::combine(content, turns[content]++));
    }
    return keys;
}

} // namespace

store::Entry prepare(data::Batch batch, store::Arrival arrival) {
    store::Entry entry{.arrival = arrival};
    entry.spanKeys = store::spanKeys(batch.dictionary, batch.spans);
    if (!batch.profiles.empty() || !batch.logs.empty() || !batch.metrics.empty() ||
        !batch.symbols.empty()) {
        Fingerprints fingerprints(batch.dictionary);
        for (auto& profile : batch.profiles) {
            sortRows(profile);
            entry.profileKeys.push_back(fingerprints.ofProfile(profile));
        }
        entry.logKeys = contentKeys(batch.logs, KeySalt::Log, fingerprints);
        entry.metricKeys = contentKeys(batch.metrics, KeySalt::Metric, fingerprints);
        entry.symbolKeys = contentKeys(batch.symbols, KeySalt::Symbol, fingerprints);
        entry.stackKeys = fingerprints.take<data::StackId>();
        entry.locationKeys = fingerprints.take<data::LocationId>();
        for (const auto& profile : batch.profiles)
            entry.profileSummaries.push_back(
                data::summarize(batch.dictionary, profile, entry.stackKeys));
    }
    if (!batch.originalIsUnderstood) {
        auto packed = store::pack(batch.original);
        batch.original.swap(packed);
    }
    entry.batch = std::move(batch);
    return entry;
}

std::size_t memoryBytes(const store::Entry& entry) {
    constexpr std::size_t kEmptyBatchBytes = 4096;
    const auto& batch = entry.batch;
    auto bytes = kEmptyBatchBytes + batch.dictionary.memoryBytes() + batch.original.size() +
                 std::span(batch.spans).size_bytes() + std::span(batch.logs).size_bytes() +
                 std::span(batch.metrics).size_bytes() + std::span(entry.stackKeys).size_bytes() +
                 std::span(entry.locationKeys).size_bytes();
    for (const auto& profile : batch.profiles)
        bytes += sizeof profile + profile.payload.size() + std::span(profile.links).size_bytes() +
                 profile.samples.size() * (20 + 8 * profile.types.size());
    return bytes;
}

} // namespace spanfire::ingest
