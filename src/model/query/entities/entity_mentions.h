#pragma once

#include "model/query/dataset.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

/// What resources and entity events say about entities, before it is merged.
namespace spanfire::query {

/// Values are text, so that a resource's integer equals an event's string.
using Properties = std::map<std::string, std::string, std::less<>>;

struct Mention {
    std::string type;
    Properties id;
    Properties description;
    std::string name; ///< For people; empty where only the id can name it.
    /// What would identify it for a sender that lacks its uid: a pod's name and namespace.
    Properties alias;
    /// Keeps entities of an unknown type apart. A known type means the same in every schema.
    std::string schemaUrl;
};

/// From the resource's `entity_refs`, and from the semantic conventions for what they leave out.
std::vector<Mention> mentionsIn(const data::Dictionary& dictionary, data::ResourceId resource);

/// Fills in the name and the alias.
Mention mentionOf(std::string type, Properties id, Properties description = {});

/// A relation that holds when one resource mentions both ends. It points to the first of the
/// targets that the resource has.
struct ImpliedRelation {
    std::string_view from;
    std::string_view relation;
    std::vector<std::string_view> targets;
};

const std::vector<ImpliedRelation>& impliedRelations();

struct EntityEvent {
    Mention entity;
    std::int64_t timeNs = 0;
    bool isDelete = false;
    std::string reason;
    std::int64_t intervalNs = 0; ///< Zero if it is not reported periodically, or does not say.
    std::vector<std::pair<std::string, Mention>> relations;
};

/// The log records that are entity events, in either form, in order of time.
std::vector<EntityEvent> entityEvents(const Dataset& data);

} // namespace spanfire::query
