#include "model/analysis/compare/traits.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/entities/entity_services.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spanfire::analysis {
namespace {

using Group = TraitTable::Group;

constexpr std::size_t kFewValues = 8;
constexpr std::size_t kMostTraits = 5;
/// The smallest difference between the groups' shares that is worth reporting.
constexpr double kLeastGap = 0.1;

/// "user.id", "user_id" and "userId" all end in "id".
std::string lastWordOf(std::string_view key) {
    auto start = key.size();
    while (start > 0 && key[start - 1] >= 'a' && key[start - 1] <= 'z')
        --start;
    while (start > 0 && key[start - 1] >= 'A' && key[start - 1] <= 'Z')
        --start;
    return lowerCase(key.substr(start));
}

bool endsInOneOf(std::string_view key, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, lastWordOf(key)) != 0;
}

/// These restate that a request was slow, or when it ran.
bool namesATime(std::string_view key) {
    return key.find("duration") != key.npos || key.find("latency") != key.npos ||
           endsInOneOf(key, {"time", "timestamp", "elapsed", "ms", "ns", "us", "port", "at"});
}

/// Among traits that hold for the same requests, the one with the lowest number here is reported.
int plainness(std::string_view key) {
    if (key == query::kVersionKey)
        return 0;
    if (namesAnId(key))
        return 3;
    return key == "k8s.pod.name" ? 1 : 2;
}

auto identityOf(const data::Value& value) {
    return std::tuple(value.kind, value.text, value.items, value.number);
}

void sortUnique(std::vector<std::uint32_t>& requests) {
    std::ranges::sort(requests);
    requests.erase(std::unique(requests.begin(), requests.end()), requests.end());
}

/// The Cochran-Mantel-Haenszel statistic, in standard errors: how much a trait tells the groups
/// apart among requests that are alike in the traits that were taken before it.
double addedEvidence(std::span<const std::uint32_t> holders, std::span<const Group> groups,
                     const std::vector<std::uint8_t>& classes) {
    struct Cell {
        double all = 0;
        double next = 0;
        double holders = 0;
        double nextHolders = 0;
    };
    std::array<Cell, std::size_t{1} << kMostTraits> cells;
    for (std::size_t request = 0; request < groups.size(); ++request) {
        cells[classes[request]].all += groups[request] != Group::Neither ? 1 : 0;
        cells[classes[request]].next += groups[request] == Group::Next ? 1 : 0;
    }
    for (const auto request : holders) {
        cells[classes[request]].holders += groups[request] != Group::Neither ? 1 : 0;
        cells[classes[request]].nextHolders += groups[request] == Group::Next ? 1 : 0;
    }
    double excess = 0;
    double variance = 0;
    for (const auto& [all, next, have, nextHave] : cells)
        if (all > 1) {
            excess += nextHave - have * next / all;
            variance += have * (all - have) * next * (all - next) / (all * all * (all - 1));
        }
    return variance > 0 ? (excess - 0.5) / std::sqrt(variance) : 0;
}

} // namespace

bool namesAnId(std::string_view key) {
    return endsInOneOf(key, {"id", "uid", "uuid", "guid", "pid", "tid", "ip", "hash", "token",
                             "number", "seq", "sequence", "offset", "index"});
}

void TraitTable::add(query::SpanIndex root, std::span<const query::SpanIndex> spans) {
    const auto& dictionary = data_->dictionary();
    const auto note = [&](data::AttributesId set) {
        for (const auto& attribute : dictionary[set])
            sightings_.push_back({attribute.key, attribute.value, requests_});
    };
    // Inner spans reuse keys such as http.route for their own work, and a longer request has more
    // of them. Where the request has a key itself, its value is the one that describes it.
    const auto own = dictionary[data_->spans()[root].attributes];
    note(data_->spans()[root].attributes);
    data::ResourceId resource{};
    for (const auto index : spans) {
        const auto& span = data_->spans()[index];
        for (const auto& attribute : dictionary[span.attributes])
            if (std::ranges::count(own, attribute.key, &data::Attribute::key) == 0)
                sightings_.push_back({attribute.key, attribute.value, requests_});
        if (span.resource != resource)
            note(dictionary[span.resource].attributes);
        resource = span.resource;
    }
    ++requests_;
}

void TraitTable::finish() {
    std::ranges::stable_sort(sightings_, {}, [](const Sighting& each) {
        return std::pair(each.key, identityOf(each.value));
    });
    for (auto first = sightings_.begin(); first != sightings_.end();) {
        const auto last = std::ranges::upper_bound(sightings_, first->key, {}, &Sighting::key);
        addFeatures({first, last});
        first = last;
    }
    sightings_ = {};
    std::erase_if(features_, [&](const Feature& each) {
        return each.holders.size() < 3 || each.holders.size() == requests_;
    });
}

void TraitTable::addFeatures(std::span<const Sighting> ofOneKey) {
    const auto& dictionary = data_->dictionary();
    const std::string key(dictionary[ofOneKey[0].key]);
    if (namesATime(key))
        return;
    std::vector<Feature> values;
    std::size_t uses = 0;
    for (std::size_t at = 0; at < ofOneKey.size(); ++at) {
        const auto& [name, value, request] = ofOneKey[at];
        if (at == 0 || value != ofOneKey[at - 1].value)
            values.push_back({{.value = data::valueText(dictionary, value)}});
        if (auto& holders = values.back().holders; holders.empty() || holders.back() != request) {
            holders.push_back(request);
            ++uses;
        }
    }
    const bool numeric = std::ranges::all_of(values, [](const Feature& each) {
        return std::isfinite(parseDouble(each.matcher.value).value_or(NAN));
    });
    if (numeric && values.size() > 2 && !namesAnId(key) && !endsInOneOf(key, {"code", "status"}))
        addThresholds(key, values);
    // A key whose values hardly repeat is an id, whatever it is called.
    if (values.size() > kFewValues && 2 * values.size() > uses)
        return;
    for (auto& value : values)
        features_.push_back({{key, {}, std::move(value.matcher.value)}, std::move(value.holders)});
}

void TraitTable::addThresholds(const std::string& key, const std::vector<Feature>& values) {
    std::vector<std::tuple<double, const Feature*, std::uint32_t>> sorted;
    for (const auto& value : values)
        for (const auto request : value.holders)
            sorted.emplace_back(*parseDouble(value.matcher.value), &value, request);
    std::ranges::sort(sorted);
    const Feature* previous = nullptr;
    for (const int percent : {10, 20, 30, 40, 50, 60, 70, 80, 90, 95}) {
        const auto [cut, at, holder] = sorted[sorted.size() * percent / 100];
        if (std::exchange(previous, at) == at)
            continue;
        Feature above{{key, query::Matcher::Op::Greater, at->matcher.value}};
        Feature below{{key, query::Matcher::Op::Less, at->matcher.value}};
        for (const auto& [number, value, request] : sorted)
            if (number != cut)
                (number > cut ? above : below).holders.push_back(request);
        for (auto* feature : {&above, &below}) {
            sortUnique(feature->holders);
            features_.push_back(std::move(*feature));
        }
    }
}

std::vector<Trait> TraitTable::distinguish(std::span<const Group> groups, double alpha) const {
    const Trait blank{.base = {.of = std::ranges::count(groups, Group::Base)},
                      .next = {.of = std::ranges::count(groups, Group::Next)}};
    const double needed = std::log(alpha / static_cast<double>(features_.size() + 1));
    std::vector<Trait> found;
    for (std::size_t at = 0; at < features_.size(); ++at) {
        auto trait = blank;
        for (const auto request : features_[at].holders) {
            trait.base.hits += groups[request] == Group::Base ? 1 : 0;
            trait.next.hits += groups[request] == Group::Next ? 1 : 0;
        }
        if (trait.next.share() - trait.base.share() < kLeastGap)
            continue;
        trait.logP = logFisher(trait.base, trait.next);
        trait.matcher = features_[at].matcher;
        trait.position = at;
        if (trait.logP < needed)
            found.push_back(std::move(trait));
    }
    std::ranges::sort(found, {}, [](const Trait& each) {
        return std::tuple(each.logP, plainness(each.matcher.key), each.matcher.op, each.matcher.key,
                          each.matcher.value);
    });

    const double critical = Level(alpha, features_.size()).critical(INFINITY);
    std::vector<std::uint8_t> classes(groups.size());
    std::vector<Trait> taken;
    for (auto& trait : found) {
        if (taken.size() == kMostTraits)
            break;
        const bool repeatsARange = std::ranges::any_of(taken, [&](const Trait& each) {
            return each.matcher.key == trait.matcher.key &&
                   (each.matcher.op != query::Matcher::Op::Equal ||
                    each.matcher.op != trait.matcher.op);
        });
        if (!taken.empty() &&
            (repeatsARange || addedEvidence(holders(trait), groups, classes) < critical))
            continue;
        for (const auto request : holders(trait))
            classes[request] |= 1U << taken.size();
        taken.push_back(std::move(trait));
    }
    return taken;
}

} // namespace spanfire::analysis
