#include "model/data/attributes.h"
#include "model/query/entities/entity_mentions.h"

#include <algorithm>

namespace spanfire::query {
namespace {

using Keys = std::vector<std::string_view>;

/// How the semantic conventions identify one type. Its attributes begin with the type's name.
struct Convention {
    std::string_view type;
    Keys id;               ///< The first must be present.
    std::string_view name; ///< Names it, and identifies it where the id is missing.
    /// For an id that is unique only within a parent: the first key present of each list is added.
    std::vector<Keys> under;
    bool nameNeedsNamespace = false;
};

const std::vector<Convention>& conventions() {
    static const Keys cluster{"k8s.cluster.uid", "k8s.cluster.name"};
    static const std::vector<Convention> table{
        {"service.namespace", {"service.namespace"}},
        {"service", {"service.name"}, {}, {{"service.namespace"}}},
        {"service.instance",
         {"service.instance.id"},
         {},
         {{"service.namespace"}, {"service.name"}}},
        {"k8s.cluster", {"k8s.cluster.uid"}, "k8s.cluster.name"},
        {"k8s.namespace", {"k8s.namespace.name"}, {}, {cluster}},
        {"k8s.node", {"k8s.node.uid"}, "k8s.node.name"},
        {"k8s.deployment", {"k8s.deployment.uid"}, "k8s.deployment.name", {}, true},
        {"k8s.replicaset", {"k8s.replicaset.uid"}, "k8s.replicaset.name", {}, true},
        {"k8s.statefulset", {"k8s.statefulset.uid"}, "k8s.statefulset.name", {}, true},
        {"k8s.daemonset", {"k8s.daemonset.uid"}, "k8s.daemonset.name", {}, true},
        {"k8s.job", {"k8s.job.uid"}, "k8s.job.name", {}, true},
        {"k8s.cronjob", {"k8s.cronjob.uid"}, "k8s.cronjob.name", {}, true},
        {"k8s.pod", {"k8s.pod.uid"}, "k8s.pod.name", {}, true},
        {"k8s.container", {"k8s.container.name"}, {}, {{"k8s.pod.uid", "k8s.pod.name"}}},
        {"container", {"container.id"}, "container.name"},
        {"host", {"host.id"}, "host.name"},
        {"process",
         {"process.pid", "process.creation.time", "process.start_time"},
         {},
         {{"container.id", "k8s.pod.uid", "k8s.pod.name", "host.id", "host.name"}}},
        {"process.executable", {"process.executable.build_id.htlhash"}},
    };
    return table;
}

const Convention* conventionFor(std::string_view type) {
    const auto found = std::ranges::find(conventions(), type, &Convention::type);
    return found == conventions().end() ? nullptr : &*found;
}

std::string propertyOf(const Properties& properties, std::string_view key) {
    const auto found = properties.find(key);
    return found == properties.end() ? std::string() : found->second;
}

bool copyProperty(const Properties& from, std::string_view key, Properties& to) {
    auto value = propertyOf(from, key);
    return !value.empty() && (to.emplace(key, std::move(value)), true);
}

Properties idByName(const Convention& convention, const Properties& known) {
    Properties id;
    if (copyProperty(known, convention.name, id) && convention.nameNeedsNamespace)
        copyProperty(known, "k8s.namespace.name", id);
    return id;
}

Properties idByConvention(const Convention& convention, const Properties& known) {
    if (propertyOf(known, convention.id[0]).empty())
        return idByName(convention, known);
    Properties id;
    for (const auto key : convention.id)
        copyProperty(known, key, id);
    return id;
}

void addParentKeys(const Convention& convention, const Properties& known, Properties& id) {
    if (id.size() == 1 && id.contains(convention.name))
        id = idByName(convention, known);
    for (const auto& choices : convention.under)
        for (const auto key : choices)
            if (copyProperty(known, key, id))
                break;
}

void nameMention(Mention& mention, const Properties& known) {
    const auto* convention = conventionFor(mention.type);
    mention.name = propertyOf(known, mention.type + ".name");
    if (!convention)
        return;
    mention.alias = idByName(*convention, known);
    const auto program = propertyOf(known, "process.executable.name");
    if (mention.type == "process" && !program.empty())
        mention.name = fmt::format("{} {}", program, propertyOf(known, "process.pid"));
    if (mention.name.empty())
        mention.name = propertyOf(mention.id, convention->id[0]);
}

/// The entity that an attribute describes: the one whose type is its longest prefix, else the most
/// specific one that it can fit.
Mention* describedBy(std::string_view key, std::vector<Mention>& mentions) {
    Mention* best = nullptr;
    for (auto& mention : mentions)
        if (key.starts_with(mention.type) && key.substr(mention.type.size()).starts_with('.') &&
            (!best || mention.type.size() > best->type.size()))
            best = &mention;
    if (best)
        return best;
    Keys types{"service.instance", "service", "process", "container", "k8s.pod", "host"};
    if (key.starts_with("os.") || key.starts_with("cloud."))
        types.insert(types.begin(), "host");
    else if (key.starts_with("telemetry.") || key.starts_with("deployment."))
        types.insert(types.begin(), "service");
    for (const auto type : types)
        if (const auto found = std::ranges::find(mentions, type, &Mention::type);
            found != mentions.end())
            return &*found;
    return nullptr;
}

std::vector<Mention> mentionsByRefs(const data::Dictionary& dictionary, data::EntityRefsId refs,
                                    const Properties& known) {
    std::vector<Mention> mentions;
    for (const auto& ref : dictionary[refs]) {
        Mention mention{.type = std::string(dictionary[ref.type])};
        const auto idKeys = dictionary[ref.idKeys];
        const bool whole = std::ranges::all_of(idKeys, [&](const data::Attribute& each) {
            return copyProperty(known, dictionary[each.key], mention.id);
        });
        if (!whole || idKeys.empty() || mention.type.empty())
            continue;
        for (const auto& each : dictionary[ref.descriptionKeys])
            copyProperty(known, dictionary[each.key], mention.description);
        if (const auto* convention = conventionFor(mention.type))
            addParentKeys(*convention, known, mention.id);
        else
            mention.schemaUrl = dictionary[ref.schemaUrl];
        mentions.push_back(std::move(mention));
    }
    return mentions;
}

} // namespace

std::vector<Mention> mentionsIn(const data::Dictionary& dictionary, data::ResourceId resource) {
    Properties known;
    for (const auto& attribute : dictionary[dictionary[resource].attributes])
        known.emplace(dictionary[attribute.key], data::valueText(dictionary, attribute.value));

    auto mentions = mentionsByRefs(dictionary, dictionary[resource].entityRefs, known);
    for (const auto& convention : conventions()) {
        auto id = idByConvention(convention, known);
        if (id.empty() || std::ranges::count(mentions, convention.type, &Mention::type) != 0)
            continue;
        addParentKeys(convention, known, id);
        mentions.push_back({std::string(convention.type), std::move(id)});
    }
    for (const auto& property : known) {
        const bool taken = std::ranges::any_of(mentions, [&](const Mention& each) {
            // A parent's name may serve in a child's id, and still describes the parent.
            return each.description.contains(property.first) ||
                   (each.id.contains(property.first) &&
                    (property.first.starts_with(each.type) || !conventionFor(each.type)));
        });
        auto* owner = taken ? nullptr : describedBy(property.first, mentions);
        if (owner && !owner->id.contains(property.first))
            owner->description.insert(property);
    }
    for (auto& mention : mentions)
        nameMention(mention, known);
    return mentions;
}

Mention mentionOf(std::string type, Properties id, Properties description) {
    Mention mention{std::move(type), std::move(id), std::move(description)};
    auto known = mention.id;
    known.insert(mention.description.begin(), mention.description.end());
    nameMention(mention, known);
    return mention;
}

const std::vector<ImpliedRelation>& impliedRelations() {
    static const std::vector<ImpliedRelation> table{
        {"service", "part_of", {"service.namespace"}},
        {"service", "runs_on", {"k8s.pod", "container", "host", "k8s.node"}},
        {"service.instance", "part_of", {"service"}},
        {"service.instance", "runs_on", {"process", "container", "k8s.pod", "host"}},
        {"process", "runs_on", {"container", "k8s.container", "k8s.pod", "host"}},
        {"process", "instance_of", {"process.executable"}},
        {"container", "runs_on", {"k8s.pod", "host"}},
        {"k8s.container", "part_of", {"k8s.pod"}},
        {"k8s.pod",
         "part_of",
         {"k8s.replicaset", "k8s.statefulset", "k8s.daemonset", "k8s.job", "k8s.deployment",
          "k8s.namespace"}},
        {"k8s.pod", "scheduled_on", {"k8s.node"}},
        {"k8s.pod", "runs_on", {"host"}},
        {"k8s.replicaset", "part_of", {"k8s.deployment", "k8s.namespace"}},
        {"k8s.job", "part_of", {"k8s.cronjob", "k8s.namespace"}},
        {"k8s.deployment", "part_of", {"k8s.namespace"}},
        {"k8s.statefulset", "part_of", {"k8s.namespace"}},
        {"k8s.daemonset", "part_of", {"k8s.namespace"}},
        {"k8s.cronjob", "part_of", {"k8s.namespace"}},
        {"k8s.namespace", "part_of", {"k8s.cluster"}},
        {"k8s.node", "part_of", {"k8s.cluster"}},
        {"k8s.node", "runs_on", {"host"}},
    };
    return table;
}

} // namespace spanfire::query
