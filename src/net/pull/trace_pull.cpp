#include "net/pull/trace_pull.h"

#include <algorithm>
#include <cmath>

namespace spanfire::net {
namespace {

using coverage::Interval;
using coverage::Kind;

constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();
/// A prime, so that the slices of a round range do not all start when periodic jobs do.
constexpr std::int64_t kSlices = 23;
/// Spans are sent once they end, and reach a search some time after that.
constexpr std::int64_t kTracesSettleNs = 5 * 60 * kSecondNs;
/// For one slice of a sample. It ends a search for what is rare, on a backend that ignores the
/// filter.
constexpr int kMostSearches = 40;

} // namespace

coverage::Record TracePull::lossOf(std::string sentence, std::string name) const {
    return {Kind::Loss, backend_.client.endpoint().identity(), std::move(name),
            std::move(sentence)};
}

Result<void> TracePull::store(std::vector<data::Batch> batches,
                              std::vector<coverage::Record> records) {
    const auto& url = backend_.client.endpoint().url;
    if (std::ranges::any_of(batches, [](const auto& batch) { return batch.rejected > 0; }))
        records.push_back(
            lossOf("Invalid spans were left out of the answers of this backend", url));
    return writer_.store({url, "otlp"}, std::move(batches), records);
}

Result<std::vector<data::Batch>> TracePull::fetch(TraceId id,
                                                  std::vector<coverage::Record>& records) {
    auto trace = backend_.fetchTrace(id);
    SPANFIRE_TRY(trace);
    if (trace->isPartial)
        records.push_back(lossOf("The backend sent only a part of these traces", toHex(id)));
    return std::move(trace->batches);
}

Result<bool> TracePull::pullTrace(TraceId id) {
    std::vector<coverage::Record> records;
    auto batches = fetch(id, records);
    SPANFIRE_TRY(batches);
    if (batches->empty())
        return false;
    return store(*std::move(batches), std::move(records)).map([] { return true; });
}

TracePull::Search TracePull::recall(const TraceSearch& query, const PullRequest& request) {
    Search search{query,
                  {Kind::Searched,
                   backend_.client.endpoint().identity(),
                   query.service,
                   {},
                   query.filter.text(),
                   request.time}};
    for (const auto& record : covered_) {
        if (request.refreshes || record.backend != search.record.backend ||
            record.service != query.service || record.filter != search.record.filter)
            continue;
        if (record.kind == Kind::Searched)
            search.earlier.add(record.time);
        if (record.kind == Kind::Traces)
            search.done.add(record.time);
        for (const auto& trace : record.traces)
            if (request.time.contains(trace.startNs))
                traces_.insert(trace.id);
    }
    return search;
}

Result<void> TracePull::pullRange(const std::vector<TraceSearch>& queries,
                                  const PullRequest& request) {
    limit_ = request.limit == 0 ? kNoLimit : request.limit;
    std::vector<Search> searches;
    searches.reserve(queries.size());
    std::vector<Slice> all;
    std::vector<Slice> unsearched;
    double unsearchedShare = 0;
    for (const auto& query : queries) {
        auto& search = searches.emplace_back(recall(query, request));
        all.push_back({&search, request.time});
        for (const auto gap : search.earlier.gapsIn(request.time)) {
            unsearched.push_back({&search, gap});
            unsearchedShare += static_cast<double>(gap.lengthNs()) /
                               static_cast<double>(request.time.lengthNs()) /
                               static_cast<double>(queries.size());
        }
    }
    // What earlier pulls hold counts towards the limit, but must not leave a new stretch without
    // traces.
    if (limit_ != kNoLimit && !traces_.empty()) {
        const auto share = std::ceil(std::min(unsearchedShare, 1.0) * static_cast<double>(limit_));
        SPANFIRE_TRY(fill(unsearched, traces_.size() + static_cast<std::size_t>(share)));
    }
    SPANFIRE_TRY(fill(all, limit_));
    // A search that the limit never reached is on record too.
    std::vector<coverage::Record> records;
    std::ranges::transform(searches, std::back_inserter(records), &Search::record);
    SPANFIRE_TRY(store({}, std::move(records)));
    for (const auto& search : searches)
        if (!search.query.service.empty() &&
            (search.isSampled || !search.done.gapsIn(request.time).empty()))
            SPANFIRE_TRY(countRequests(search, request.time));
    return {};
}

Result<void> TracePull::fill(const std::vector<Slice>& wanted, std::size_t limit) {
    // Slices that are quiet leave some of the limit, which the next round gives to the others.
    while (traces_.size() < limit) {
        std::vector<Slice> slices;
        std::map<const Search*, std::int64_t> openNs;
        for (const auto& [search, time] : wanted)
            for (const auto gap : search->done.gapsIn(time))
                openNs[search] += gap.lengthNs();
        const auto left = limit - traces_.size();
        for (const auto& [search, time] : wanted) {
            const auto parts = static_cast<std::int64_t>(std::clamp<std::size_t>(
                left / std::max<std::size_t>(openNs.size(), 1), 1, kSlices));
            for (const auto gap : search->done.gapsIn(time)) {
                const auto stepNs = std::max(kSecondNs, openNs[search] / parts + 1);
                for (auto fromNs = gap.fromNs; fromNs < gap.toNs; fromNs += stepNs)
                    slices.push_back({search, gap.within({fromNs, fromNs + stepNs})});
            }
        }
        if (slices.empty())
            break;
        const auto count = std::min(slices.size(), left);
        SPANFIRE_TRY(forEachRequest(count, [&](std::size_t at) {
            return scan(slices[(2 * at + 1) * slices.size() / (2 * count)],
                        limit == kNoLimit ? kNoLimit : left / count);
        }));
    }
    return {};
}

Result<void> TracePull::scan(Slice slice, std::size_t quota) {
    const auto limits = backend_.limits();
    const bool takesAll = quota == kNoLimit;
    const auto usual = std::clamp(2 * std::min(quota, limits.usualPerSearch), limits.leastPerSearch,
                                  limits.usualPerSearch);
    auto& search = *slice.search;
    auto& rest = slice.time;
    auto windowNs = rest.lengthNs();
    if (const std::scoped_lock lock(mutex_); search.windowNs < windowNs)
        windowNs = search.windowNs;
    auto perSearch = usual;
    for (int searches = 0; !rest.empty() && quota > 0; ++searches) {
        if (!takesAll && searches == kMostSearches) {
            const std::scoped_lock lock(mutex_);
            search.done.add(rest);
            search.isSampled = true;
            break;
        }
        auto window = rest.within(
            Interval{rest.fromNs, rest.fromNs + windowNs}.roundedOut(limits.resolutionNs));
        auto page = backend_.search(search.query, window, perSearch);
        SPANFIRE_TRY(page);
        if (page->isFull &&
            window.roundedOut(limits.resolutionNs).lengthNs() > limits.resolutionNs) {
            windowNs = std::max<std::int64_t>(1, window.lengthNs() / 8);
            continue;
        }
        if (page->isFull && takesAll && perSearch < limits.mostPerSearch) {
            perSearch = std::min(8 * perSearch, limits.mostPerSearch);
            continue;
        }
        if (page->returned < usual / 4)
            windowNs = 4 * std::clamp(windowNs, limits.resolutionNs,
                                      std::max(limits.resolutionNs, rest.lengthNs()));
        const auto added = take(search, window, *std::move(page), quota);
        SPANFIRE_TRY(added);
        quota -= takesAll ? 0 : *added;
        rest.fromNs = window.toNs;
        const std::scoped_lock lock(mutex_);
        search.done.add(window);
        search.windowNs = windowNs;
        writer_.showProgress(fmt::format("traces, {} so far", traces_.size()),
                             takesAll ? 0 : traces_.size(),
                             takesAll ? 0 : std::max(limit_, traces_.size()));
    }
    return {};
}

Result<std::size_t> TracePull::take(Search& search, Interval& window, SearchPage page,
                                    std::size_t quota) {
    auto& matches = page.matches;
    if (matches.size() < page.returned)
        writer_.warn(backend_.client
                         .named({{},
                                 "it ignores a part of the search, so the traces that do not match "
                                 "were left out here"})
                         .message);
    std::erase_if(matches, [&](const auto& match) { return !window.contains(match.startNs); });
    std::ranges::sort(matches, {},
                      [](const auto& match) { return std::pair(match.startNs, match.id); });

    auto record = search.record;
    const bool mayGrow = matches.empty() || window.toNs > nowNs() - kTracesSettleNs;
    record.kind = page.isFull ? Kind::FirstTraces : mayGrow ? Kind::TracesSoFar : Kind::Traces;
    std::set<TraceId> added;
    std::set<TraceId> taken;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& match : matches) {
            if (added.size() == quota && !traces_.contains(match.id)) {
                const auto lastNs = record.traces.back().startNs;
                if (match.startNs == lastNs)
                    record.kind = Kind::FirstTraces;
                window.toNs = std::max(match.startNs, lastNs + 1);
                break;
            }
            if (traces_.insert(match.id).second)
                added.insert(match.id);
            taken.insert(match.id);
            record.traces.push_back(match);
        }
        search.isSampled |= record.kind == Kind::FirstTraces;
    }
    record.time = window;

    // A trace that another search has claimed may not be stored yet, or may have grown since, so it
    // is stored here too. Its spans count once.
    std::vector<coverage::Record> records{search.record};
    std::vector<data::Batch> batches;
    if (page.batches) {
        batches = *std::move(page.batches);
        keepTraces(batches, taken);
    } else {
        for (const auto id : taken) {
            constexpr std::size_t kMostHeld = 64;
            if (const std::scoped_lock lock(mutex_); stored_.contains(id))
                continue;
            auto fetched = fetch(id, records);
            SPANFIRE_TRY(fetched);
            if (fetched->empty())
                records.push_back(lossOf(
                    "The backend listed these traces, and then did not have them", toHex(id)));
            std::ranges::move(*fetched, std::back_inserter(batches));
            if (batches.size() >= kMostHeld)
                SPANFIRE_TRY(store(std::exchange(batches, {}), records));
        }
    }
    records.push_back(std::move(record));
    SPANFIRE_TRY(store(std::move(batches), std::move(records)));
    const std::scoped_lock lock(mutex_);
    stored_.merge(taken);
    return added.size();
}

Result<void> TracePull::countRequests(const Search& search, Interval time) {
    coverage::Intervals counted;
    for (const auto& record : covered_)
        if (record.kind == Kind::Requests && record.backend == search.record.backend &&
            record.service == search.record.service && record.filter == search.record.filter)
            counted.add(record.time);
    for (const auto gap : counted.gapsIn(time)) {
        const auto count = backend_.countRequests(search.query.service, gap);
        SPANFIRE_TRY(count);
        if (!*count)
            break;
        auto record = search.record;
        record.kind = Kind::Requests;
        record.time = gap;
        record.count = **count;
        SPANFIRE_TRY(store({}, {record}));
    }
    return {};
}

} // namespace spanfire::net
