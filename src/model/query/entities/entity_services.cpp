#include "model/query/entities/entity_services.h"

#include "model/data/attributes.h"

#include <algorithm>
#include <map>
#include <set>

namespace spanfire::query {
namespace {

/// One resource running one version.
struct Stint {
    std::string version;
    TimeRange time;
};

std::string resourceText(const data::Dictionary& dictionary, data::ResourceId resource,
                         std::string_view key) {
    return data::attributeText(dictionary, dictionary[resource].attributes, key);
}

/// Traffic reaches versions that run side by side in any order, so those that begin within the
/// first fiftieth of the data count as beginning together. Returns the end of that opening.
std::int64_t sortStints(std::vector<Stint>& stints) {
    TimeRange whole;
    for (const auto& stint : stints)
        whole.include(stint.time);
    const auto openingNs = whole.firstNs + whole.lengthNs() / 50;
    std::map<std::string, std::int64_t> lastNs;
    for (const auto& stint : stints)
        lastNs[stint.version] = std::max(lastNs[stint.version], stint.time.lastNs);
    const auto beginning = [&](const Stint& stint) {
        const bool staysOn = lastNs.at(stint.version) > openingNs;
        return staysOn ? std::max(stint.time.firstNs, openingNs) : stint.time.firstNs;
    };
    std::ranges::sort(stints, [&](const Stint& a, const Stint& b) {
        return beginning(a) != beginning(b) ? beginning(a) < beginning(b)
                                            : naturallyLess(a.version, b.version);
    });
    return openingNs;
}

std::vector<Deploy> findDeploys(const Service& service, std::vector<Stint> stints) {
    const auto openingNs = sortStints(stints);
    std::vector<Deploy> found;
    std::map<std::string, TimeRange> seen;
    std::string current;
    for (const auto& [version, time] : stints) {
        // Another pod of a version that still runs is no deploy.
        const auto known = seen.find(version);
        const bool begins =
            known == seen.end() || (!time.empty() && known->second.lastNs < time.firstNs);
        if (begins && version != current) {
            if (!current.empty())
                found.push_back(
                    {.service = service.name,
                     .matchers = service.matchers,
                     .from = current,
                     .to = version,
                     .timeNs = time.empty() ? 0 : time.firstNs,
                     .sideBySide = time.firstNs <= openingNs && seen[current].lastNs > openingNs});
            current = version;
        }
        seen[version].include(time);
    }
    return found;
}

Service describeService(const data::Dictionary& dictionary, Service service,
                        const std::vector<const Activity*>& members) {
    std::set<std::string> traced;
    for (const auto* member : members)
        if (!member->spanTime.empty())
            traced.insert(resourceText(dictionary, member->resource, kVersionKey));
    std::vector<Stint> stints;
    for (const auto* member : members) {
        service.resources.push_back(member->resource);
        service.sent += member->sent;
        auto version = resourceText(dictionary, member->resource, kVersionKey);
        const bool bySpans = traced.contains(version);
        if (!version.empty() && !(bySpans && member->spanTime.empty()))
            stints.push_back({std::move(version), bySpans ? member->spanTime : member->time});
    }
    service.deploys = findDeploys(service, std::move(stints));
    return service;
}

std::string_view takeDigits(std::string_view& text) {
    auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

bool naturallyLess(std::string_view a, std::string_view b) {
    const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const bool plainlyLess = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) && isDigit(b[0])) {
            const auto left = takeDigits(a);
            const auto right = takeDigits(b);
            if (left != right)
                return std::pair(left.size(), left) < std::pair(right.size(), right);
        } else if (a[0] != b[0]) {
            return a[0] < b[0];
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? plainlyLess : a.empty();
}

std::vector<Service> services(const data::Dictionary& dictionary,
                              std::span<const Activity> activities) {
    std::map<std::string, std::map<std::string, std::vector<const Activity*>>> byName;
    for (const auto& each : activities)
        if (auto name = resourceText(dictionary, each.resource, "service.name"); !name.empty())
            byName[name][resourceText(dictionary, each.resource, "service.namespace")].push_back(
                &each);

    std::vector<Service> found;
    for (auto& [name, spaces] : byName) {
        // A profiler often knows the name alone. With one namespace there is no doubt whose it is.
        if (spaces.size() == 2 && spaces.contains("")) {
            const auto bare = spaces.extract("");
            std::ranges::copy(bare.mapped(), std::back_inserter(spaces.begin()->second));
        }
        for (const auto& [space, members] : spaces) {
            Service service{.name = name, .space = space, .matchers = {{"service.name", {}, name}}};
            if (spaces.size() > 1 && space.empty())
                service.matchers.push_back({"service.namespace", Matcher::Op::NotMatches, ".+"});
            else if (spaces.size() > 1)
                service.matchers.push_back({"service.namespace", {}, space});
            found.push_back(describeService(dictionary, std::move(service), members));
        }
    }
    return found;
}

std::vector<Deploy> deploys(const Dataset& data) {
    std::vector<Deploy> found;
    for (const auto& service : services(data.dictionary(), activities(data)))
        found.insert(found.end(), service.deploys.begin(), service.deploys.end());
    std::ranges::stable_sort(found, {}, &Deploy::timeNs);
    return found;
}

std::vector<AttributeChange> attributeChanges(const data::Dictionary& dictionary,
                                              std::span<const data::ResourceId> before,
                                              std::span<const data::ResourceId> after) {
    std::map<std::string_view, std::array<std::set<std::string>, 2>> values;
    for (const int side : {0, 1})
        for (const auto resource : side == 0 ? before : after)
            for (const auto& attribute : dictionary[dictionary[resource].attributes])
                values[dictionary[attribute.key]][side].insert(
                    data::valueText(dictionary, attribute.value));
    std::vector<AttributeChange> changes;
    changes.reserve(values.size());
    for (const auto& [key, sides] : values)
        changes.push_back({std::string(key),
                           {sides[0].begin(), sides[0].end()},
                           {sides[1].begin(), sides[1].end()}});
    std::ranges::stable_sort(changes, {}, [](const AttributeChange& each) {
        return std::pair(!each.changed(), each.key != kVersionKey);
    });
    return changes;
}

std::vector<AttributeChange> attributeChanges(const data::Dictionary& dictionary,
                                              const Service& service, const Deploy& deploy) {
    const auto running = [&](const std::string& version) {
        auto kept = service.resources;
        std::erase_if(kept, [&](data::ResourceId resource) {
            return resourceText(dictionary, resource, kVersionKey) != version;
        });
        return kept;
    };
    return attributeChanges(dictionary, running(deploy.from), running(deploy.to));
}

} // namespace spanfire::query
