#include "model/query/entities/entity_tree.h"

#include "model/data/attributes.h"

#include <algorithm>
#include <numeric>

namespace spanfire::query {
namespace {

/// Folders come in this order, and those of other types after them.
constexpr std::pair<std::string_view, std::string_view> kFolderTitles[] = {
    {"service", "Services"},
    {"k8s.pod", "Pods"},
    {"host", "Hosts"},
    {"service.instance", "Instances"},
    {"container", "Containers"},
    {"k8s.container", "Pod containers"},
    {"process", "Processes"},
    {"process.executable", "Executables"},
    {"k8s.deployment", "Deployments"},
    {"k8s.replicaset", "Replica sets"},
    {"k8s.statefulset", "Stateful sets"},
    {"k8s.daemonset", "Daemon sets"},
    {"k8s.job", "Jobs"},
    {"k8s.cronjob", "Cron jobs"},
    {"k8s.namespace", "Kubernetes namespaces"},
    {"k8s.node", "Nodes"},
    {"k8s.cluster", "Clusters"},
    {"service.namespace", "Namespaces"}};

/// Positions in `Entities::activities`.
using Members = std::vector<std::size_t>;
/// Some entities, each with its part of a branch's members.
using Split = std::map<std::size_t, Members>;

struct Branch {
    Members members;
    std::vector<Matcher> matchers;
    std::vector<std::string_view> typesAbove;
    int depth = 0;
};

class EntityTreeWriter {
public:
    EntityTreeWriter(const Entities& entities, const data::Dictionary& dictionary)
        : entities_(entities), dictionary_(dictionary), mentioned_(entities.activities.size()),
          shown_(entities.all.size()) {
        for (std::size_t at = 0; at < entities.all.size(); ++at)
            for (const auto member : entities.all[at].activities)
                mentioned_[member].push_back(at);
    }

    std::vector<EntityRow> write(Grouping grouping) && {
        Branch all{Members(entities_.activities.size())};
        std::iota(all.members.begin(), all.members.end(), 0);
        const auto tops = grouping == Grouping::ByHost
                              ? std::array<std::string_view, 2>{"host", "k8s.node"}
                              : std::array<std::string_view, 2>{"service.namespace", "service"};
        for (const auto type : tops)
            for (auto& [entity, members] : takeByType(all, type))
                addContents(addEntity(entity, std::move(members), all));
        addContents(all, false);
        addTheRest();
        return std::move(rows_);
    }

private:
    /// Moves the members that mention an entity of this type out of the branch.
    Split takeByType(Branch& branch, std::string_view type) const {
        Split split;
        std::erase_if(branch.members, [&](std::size_t member) {
            const auto found = std::ranges::find(mentioned_[member], type, [&](std::size_t at) {
                return std::string_view(entities_.all[at].type);
            });
            if (found != mentioned_[member].end())
                split[*found].push_back(member);
            return found != mentioned_[member].end();
        });
        return split;
    }

    Branch addRow(EntityRow row, Members members, const Branch& parent) {
        Branch branch{std::move(members), parent.matchers, parent.typesAbove, parent.depth + 1};
        for (const auto& matcher : row.matchers)
            if (std::ranges::count(branch.matchers, matcher) == 0)
                branch.matchers.push_back(matcher);
        for (const auto member : branch.members)
            row.sent += entities_.activities[member].sent;
        row.activities = branch.members;
        row.matchers = branch.matchers;
        row.depth = parent.depth;
        rows_.push_back(std::move(row));
        return branch;
    }

    Branch addEntity(std::size_t at, Members members, const Branch& parent) {
        const auto& entity = entities_.all[at];
        shown_[at] = true;
        auto branch = addRow({.label = entity.name, .entity = at, .matchers = entity.matchers},
                             std::move(members), parent);
        branch.typesAbove.push_back(entity.type);
        if (entity.type == "service")
            addVersions(at, branch);
        return branch;
    }

    void addVersions(std::size_t service, const Branch& branch) {
        std::map<std::string, Members> byVersion;
        for (const auto member : branch.members) {
            const auto set = dictionary_[entities_.activities[member].resource].attributes;
            byVersion[data::attributeText(dictionary_, set, kVersionKey)].push_back(member);
        }
        for (const auto& entry : entities_.all[service].history)
            if (entry.key == kVersionKey && byVersion.contains(entry.value))
                addRow({.kind = EntityRow::Kind::Version,
                        .label = entry.value,
                        .entity = service,
                        .matchers = {{entry.key, {}, entry.value}}},
                       byVersion[entry.value], branch);
    }

    /// Services first, each with what it is made of; then the parts that belong to no service.
    void addContents(Branch branch, bool withScopes = true) {
        if (std::ranges::count(branch.typesAbove, "service") == 0)
            for (auto& [service, members] : takeByType(branch, "service"))
                addContents(addEntity(service, std::move(members), branch));
        Split split;
        for (const auto member : branch.members)
            for (const auto at : mentioned_[member])
                if (std::ranges::count(branch.typesAbove, entities_.all[at].type) == 0)
                    split[at].push_back(member);
        addFolders(split, branch);
        if (withScopes)
            addScopes(branch);
    }

    void addFolders(const Split& split, const Branch& parent) {
        std::map<std::pair<std::size_t, std::string_view>, std::vector<std::size_t>> folders;
        for (const auto& [at, members] : split) {
            const std::string_view type = entities_.all[at].type;
            const auto* known =
                std::ranges::find(kFolderTitles, type, [](const auto& each) { return each.first; });
            const bool titled = known != std::end(kFolderTitles);
            folders[{known - kFolderTitles, titled ? known->second : type}].push_back(at);
        }
        for (const auto& [title, contents] : folders) {
            const auto folder = addFolder(title.second, parent);
            for (const auto at : contents)
                addEntity(at, split.at(at), folder);
        }
    }

    Branch addFolder(std::string_view title, const Branch& parent) {
        return addRow({.kind = EntityRow::Kind::Folder, .label = std::string(title)}, {}, parent);
    }

    void addScopes(const Branch& branch) {
        std::map<std::string, Signals> scopes;
        for (const auto member : branch.members)
            for (const auto& [scope, sent] : entities_.activities[member].scopes)
                if (const auto name = dictionary_[dictionary_[scope].name]; !name.empty())
                    scopes[std::string(name)] += sent;
        if (scopes.empty())
            return;
        const auto folder = addFolder("Scopes", branch);
        for (const auto& [name, sent] : scopes)
            addRow({.kind = EntityRow::Kind::Scope,
                    .label = name,
                    .matchers = {{"scope.name", {}, name}},
                    .sent = sent},
                   {}, folder);
    }

    /// Adds the entities that no resource mentions: silent services, and those known only from
    /// events.
    void addTheRest() {
        Split others;
        for (std::size_t at = 0; at < shown_.size(); ++at) {
            if (entities_.all[at].silent())
                addEntity(at, {}, {});
            else if (!shown_[at])
                others[at] = entities_.all[at].activities;
        }
        addFolders(others, {});
    }

    const Entities& entities_;
    const data::Dictionary& dictionary_;
    std::vector<std::vector<std::size_t>> mentioned_; ///< The entities of each activity.
    std::vector<bool> shown_;
    std::vector<EntityRow> rows_;
};

} // namespace

std::vector<EntityRow> entityTree(const Entities& entities, const data::Dictionary& dictionary,
                                  Grouping grouping) {
    return EntityTreeWriter(entities, dictionary).write(grouping);
}

std::string describeSignals(const Signals& sent) {
    std::string text;
    const auto add = [&](std::int64_t count, const std::string& words) {
        if (count > 0)
            text += (text.empty() ? "" : ", ") + words;
    };
    add(sent.spans, "traces");
    const auto& weight = sent.profiled.weight();
    add(sent.samples,
        fmt::format("profiles ({}% linked)",
                    static_cast<int>(100 * weight.linked / std::max(weight.all, 1.0))));
    add(sent.logRecords, "logs");
    add(sent.metricPoints, "metrics");
    return text;
}

} // namespace spanfire::query
