#include "model/query/entities/entities.h"

#include "model/data/attributes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace spanfire::query {
namespace {

/// An entity while its mentions are gathered.
struct Draft {
    Entity entity;
    Properties alias;
    std::string schemaUrl;
    std::map<std::pair<std::string, std::string>, TimeRange> values;
    std::set<Relation> implied;
    std::set<Relation> stated; ///< By the last state event.
    const EntityEvent* lastState = nullptr;
    const EntityEvent* lastDelete = nullptr;

    bool answersTo(const Properties& id) const {
        return std::ranges::all_of(id, [&](const auto& part) {
            return std::ranges::count(entity.id, part) + std::ranges::count(alias, part) != 0;
        });
    }
};

std::string identityKey(const std::string& type, const Properties& id) {
    auto key = type;
    for (const auto& [name, value] : id)
        key += fmt::format("\n{}:{}{}:{}", name.size(), name, value.size(), value);
    return key;
}

/// Finds the entity that a mention means. Senders know different amounts, so a partial identity
/// (a host's name without its id) joins the one entity that it fits, if there is just one.
class Registry {
public:
    std::vector<Draft> drafts;

    /// The fullest identities go first, so that the outcome does not depend on arrival.
    void introduce(std::vector<const Mention*> mentions) {
        std::ranges::stable_sort(mentions, std::greater{}, [](const Mention* each) {
            return std::tuple(each->id != each->alias, each->id.size(), !each->schemaUrl.empty());
        });
        for (const auto* mention : mentions) {
            const auto [known, isNew] = byIdentity_.try_emplace(fullKey(*mention));
            if (isNew)
                known->second = fitting(*mention).value_or(drafts.size());
            learn(known->second, *mention);
        }
    }

    std::size_t find(const Mention& mention) const { return byIdentity_.at(fullKey(mention)); }

private:
    static std::string fullKey(const Mention& mention) {
        return identityKey(mention.type, mention.id) + mention.schemaUrl;
    }

    std::optional<std::size_t> fitting(const Mention& mention) const {
        const std::vector<std::size_t>* fewest = nullptr;
        for (const auto& part : mention.id) {
            const auto holders = byPart_.find(identityKey(mention.type, {part}));
            if (holders == byPart_.end())
                return std::nullopt;
            if (!fewest || holders->second.size() < fewest->size())
                fewest = &holders->second;
        }
        std::set<std::size_t> fits;
        for (const auto at : *fewest)
            if (drafts[at].answersTo(mention.id) &&
                (mention.schemaUrl.empty() || mention.schemaUrl == drafts[at].schemaUrl))
                fits.insert(at);
        return fits.size() == 1 ? std::optional(*fits.begin()) : std::nullopt;
    }

    void learn(std::size_t at, const Mention& mention) {
        const auto index = [&](const Properties& parts) {
            for (const auto& part : parts)
                byPart_[identityKey(mention.type, {part})].push_back(at);
        };
        if (at == drafts.size()) {
            drafts.push_back({.entity = {.type = mention.type, .id = mention.id},
                              .schemaUrl = mention.schemaUrl});
            index(mention.id);
        }
        auto& draft = drafts[at];
        if (draft.alias.empty() && !mention.alias.empty()) {
            draft.alias = mention.alias;
            draft.entity.name = mention.name;
            index(mention.alias);
        }
        if (draft.entity.name.empty())
            draft.entity.name = mention.name;
    }

    absl::flat_hash_map<std::string, std::size_t> byIdentity_;
    absl::flat_hash_map<std::string, std::vector<std::size_t>> byPart_;
};

void describe(Draft& draft, const Mention& mention, const TimeRange& time) {
    draft.entity.time.include(time);
    for (const auto& property : mention.description)
        draft.values[property].include(time);
    for (const auto& property : mention.id)
        if (!draft.entity.id.contains(property.first))
            draft.values[property].include(time);
}

void addResource(Registry& registry, const std::vector<Mention>& mentions, const Activity& activity,
                 std::size_t position) {
    std::map<std::string_view, std::size_t> byType;
    for (const auto& mention : mentions) {
        const auto at = registry.find(mention);
        auto& entity = registry.drafts[at].entity;
        byType.emplace(mention.type, at);
        describe(registry.drafts[at], mention, activity.time);
        if (entity.activities.empty() || entity.activities.back() != position) {
            entity.activities.push_back(position);
            entity.sent += activity.sent;
        }
    }
    for (const auto& rule : impliedRelations()) {
        const auto target =
            std::ranges::find_if(rule.targets, [&](auto type) { return byType.contains(type); });
        if (byType.contains(rule.from) && target != rule.targets.end())
            registry.drafts[byType[rule.from]].implied.insert(
                {std::string(rule.relation), byType[*target]});
    }
}

void addEvent(Registry& registry, const EntityEvent& event) {
    auto& draft = registry.drafts[registry.find(event.entity)];
    const auto time = isDate(event.timeNs) ? TimeRange{event.timeNs, event.timeNs} : TimeRange{};
    describe(draft, event.entity, time);
    if (event.isDelete) {
        draft.lastDelete = &event;
        return;
    }
    // A state replaces the one before it. What it drops stays in the history.
    draft.lastState = &event;
    draft.stated.clear();
    for (const auto& [relation, target] : event.relations)
        draft.stated.insert({relation, registry.find(target)});
}

/// A value holds if a resource or the last state event has it; of several, the newest.
void settleDescription(Draft& draft, const Entities& found, const data::Dictionary& dictionary) {
    auto& entity = draft.entity;
    for (const auto& [property, time] : draft.values)
        entity.history.push_back({property.first, property.second, time});
    std::ranges::stable_sort(entity.history, [](const HistoryEntry& a, const HistoryEntry& b) {
        return std::tie(a.key, a.time.firstNs) < std::tie(b.key, b.time.firstNs);
    });
    std::set<std::string_view> sentKeys;
    if (draft.lastState)
        for (const auto at : entity.activities)
            for (const auto& each :
                 dictionary[dictionary[found.activities[at].resource].attributes])
                sentKeys.insert(dictionary[each.key]);
    std::map<std::string_view, std::int64_t> newestNs;
    for (const auto& entry : entity.history) {
        if (draft.lastState && !sentKeys.contains(entry.key))
            continue;
        const auto [newest, isFirst] = newestNs.try_emplace(entry.key, entry.time.lastNs);
        if (isFirst || entry.time.lastNs >= newest->second) {
            newest->second = entry.time.lastNs;
            entity.description[entry.key] = entry.value;
        }
    }
    if (draft.lastState)
        entity.description.insert(draft.lastState->entity.description.begin(),
                                  draft.lastState->entity.description.end());
}

void settleState(Draft& draft, std::int64_t endNs) {
    auto& entity = draft.entity;
    const auto* state = draft.lastState;
    if (draft.lastDelete && (!state || state->timeNs <= draft.lastDelete->timeNs)) {
        entity.state = EntityState::Deleted;
        entity.deleteReason = draft.lastDelete->reason;
    } else if (state && state->intervalNs > 0 && !entity.time.empty() &&
               endNs - entity.time.lastNs > state->intervalNs + state->intervalNs / 2) {
        entity.state = EntityState::Expired; // Half an interval allows for a late report.
    }
}

/// The parts of its id, or else of its alias, that all of its resources have.
std::vector<Matcher> matchersFor(const Draft& draft, const Entities& found,
                                 const data::Dictionary& dictionary) {
    if (const auto* service = found.serviceOf(draft.entity);
        service && service->resources.size() == draft.entity.activities.size())
        return service->matchers;
    const auto shared = [&](const Properties& parts) {
        std::vector<Matcher> matchers;
        for (const auto& part : parts)
            if (std::ranges::all_of(draft.entity.activities, [&](std::size_t at) {
                    const auto set = dictionary[found.activities[at].resource].attributes;
                    return data::findAttribute(dictionary, set, part.first) != nullptr;
                }))
                matchers.push_back({part.first, {}, part.second});
        return matchers;
    };
    auto byId = shared(draft.entity.id);
    return byId.empty() ? shared(draft.alias) : byId;
}

void addSilentPeers(Registry& registry, const Dataset& data, const std::vector<SilentPeer>& peers,
                    const std::vector<Mention>& mentions) {
    std::map<data::ResourceId, std::set<std::size_t>> calledFrom;
    for (std::size_t at = 0; at < peers.size(); ++at) {
        const auto position = registry.find(mentions[at]);
        auto& entity = registry.drafts[position].entity;
        entity.callers = callersIn(data, peers[at].calls);
        entity.matchers = {peers[at].matcher};
        for (const auto call : peers[at].calls) {
            const auto& span = data.spans()[call];
            calledFrom[span.resource].insert(position);
            if (isDate(span.startNs))
                entity.time.include(span.startNs);
        }
    }
    for (const auto& [resource, targets] : calledFrom)
        for (const auto& mention : mentionsIn(data.dictionary(), resource))
            for (const auto target : targets)
                if (mention.type == "service")
                    registry.drafts[registry.find(mention)].implied.insert({"depends_on", target});
}

std::vector<Entity> sortedEntities(std::vector<Draft>& drafts) {
    std::vector<std::size_t> order(drafts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t left, std::size_t right) {
        const auto& a = drafts[left].entity;
        const auto& b = drafts[right].entity;
        if (a.type == b.type && a.name != b.name)
            return naturallyLess(a.name, b.name);
        return std::tie(a.type, a.id, left) < std::tie(b.type, b.id, right);
    });
    std::vector<std::size_t> placeOf(drafts.size());
    for (std::size_t place = 0; place < order.size(); ++place)
        placeOf[order[place]] = place;

    const auto exists = [&](std::size_t at) {
        return drafts[at].entity.state != EntityState::Deleted;
    };
    std::vector<Entity> sorted;
    for (const auto at : order) {
        auto& draft = drafts[at];
        draft.implied.merge(draft.stated);
        for (const auto& [relation, target] : draft.implied)
            if (exists(at) && exists(target))
                draft.entity.related.push_back({relation, placeOf[target]});
        std::ranges::sort(draft.entity.related);
        sorted.push_back(std::move(draft.entity));
    }
    return sorted;
}

} // namespace

std::string_view nameOf(EntityState state) {
    constexpr std::string_view kNames[] = {"active", "deleted", "expired"};
    return kNames[raw(state)];
}

const Service* Entities::serviceOf(const Entity& entity) const {
    const auto name = entity.id.find("service.name");
    if (entity.type != "service" || entity.activities.empty() || name == entity.id.end())
        return nullptr;
    const auto resource = activities[entity.activities[0]].resource;
    for (const auto& service : std::ranges::equal_range(services, name->second, {}, &Service::name))
        if (std::ranges::count(service.resources, resource) != 0)
            return &service;
    return nullptr;
}

Entities entities(const Dataset& data) {
    const auto& dictionary = data.dictionary();
    Entities found{.activities = activities(data)};
    found.services = services(dictionary, found.activities);
    const auto events = entityEvents(data);
    const auto peers = silentPeers(data, found.activities);

    std::vector<std::vector<Mention>> mentions; // A list for each resource, then the silent peers.
    mentions.reserve(found.activities.size() + 1);
    for (const auto& activity : found.activities)
        mentions.push_back(mentionsIn(dictionary, activity.resource));
    mentions.emplace_back();
    for (const auto& peer : peers)
        mentions.back().push_back(mentionOf("service", {{"service.name", peer.name}}));
    std::vector<const Mention*> everyMention;
    for (const auto& group : mentions)
        for (const auto& mention : group)
            everyMention.push_back(&mention);
    for (const auto& event : events) {
        everyMention.push_back(&event.entity);
        for (const auto& relation : event.relations)
            everyMention.push_back(&relation.second);
    }

    Registry registry;
    registry.introduce(std::move(everyMention));
    for (std::size_t at = 0; at < found.activities.size(); ++at)
        addResource(registry, mentions[at], found.activities[at], at);
    for (const auto& event : events)
        addEvent(registry, event);
    addSilentPeers(registry, data, peers, mentions.back());

    auto whole = data.timeRange();
    for (const auto& draft : registry.drafts)
        whole.include(draft.entity.time);
    for (auto& draft : registry.drafts) {
        settleDescription(draft, found, dictionary);
        settleState(draft, whole.lastNs);
        if (!draft.entity.silent())
            draft.entity.matchers = matchersFor(draft, found, dictionary);
        if (draft.entity.name.empty())
            draft.entity.name = draft.entity.id.begin()->second;
    }
    found.all = sortedEntities(registry.drafts);
    return found;
}

} // namespace spanfire::query
