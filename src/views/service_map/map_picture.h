#pragma once

#include "model/analysis/service_map.h"
#include "views/service_map/graph_layout.h"

#include <memory>
#include <mutex>

namespace spanfire::views {

/// A node or a call of a map.
struct MapItem {
    enum class Kind { Node, Call };

    Kind kind = Kind::Node;
    std::size_t at = 0;

    bool operator==(const MapItem&) const = default;
};

/// All that a worker prepares for the service map.
struct MapPicture {
    analysis::ServiceMap map;
    std::shared_ptr<const GraphLayout> layout; ///< Parallel to `map`; null if that is empty.
    std::vector<bool> nodeIsSelected;          ///< Whether the selection has spans or calls of it.
    std::vector<bool> callIsSelected;
    std::vector<std::string> shortNames; ///< For boxes that are too small for the whole label.
    std::size_t nodesLeftOut = 0;        ///< A map shows only its busiest services and calls.
    std::size_t callsLeftOut = 0;

    const std::vector<query::Matcher>& matchersOf(MapItem item) const;
    const query::Traffic& trafficOf(MapItem item) const;
    /// "checkout", or "checkout → pricing".
    std::string nameOf(MapItem item) const;
    /// The most specific item whose matchers are all among these.
    std::optional<MapItem> itemSelectedBy(const std::vector<query::Matcher>& where) const;
};

/// Each name without the first word and the ending that at least half of them share:
/// "ts-basic-service" becomes "basic".
std::vector<std::string> withoutSharedEnds(const std::vector<std::string>& names);

/// Keeps the last layout, so that new figures neither move the map nor wait for Graphviz. Any
/// thread may use it.
class MapLayouts {
public:
    Result<std::shared_ptr<const GraphLayout>> of(GraphShape shape, std::stop_token stop);

private:
    std::mutex mutex_;
    std::shared_ptr<const GraphLayout> last_;
};

/// The map of the selection's `mapContext`.
Result<MapPicture> mapPicture(const query::Dataset& data, const query::Selection& selection,
                              MapLayouts& layouts, std::stop_token stop);

} // namespace spanfire::views
