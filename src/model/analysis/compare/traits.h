#pragma once

#include "model/analysis/requests.h"

#include <span>
#include <vector>

namespace spanfire::analysis {

/// An attribute that tells two groups of requests apart.
struct Trait {
    query::Matcher matcher; ///< "cart.has_promo=true", "cart.items>7"
    Proportion base;
    Proportion next;
    double logP = 0;          ///< The logarithm of the p-value, before correction.
    std::size_t position = 0; ///< For `TraitTable::holders`.
};

/// The attributes of requests: those of their spans and resources. A number with many values
/// becomes a few thresholds; ids, times and ports are left out.
class TraitTable {
public:
    explicit TraitTable(const query::Dataset& data) : data_(&data) {}

    /// Requests are numbered in the order they are added.
    void add(query::SpanIndex root, std::span<const query::SpanIndex> spans);
    /// Call once, after the last request.
    void finish();

    enum class Group : std::uint8_t { Base, Next, Neither };

    /// What is more common in the group `Next`, the strongest first. After the first, a trait must
    /// add something: one that merely goes along with a stronger one is left out.
    std::vector<Trait> distinguish(std::span<const Group> groups, double alpha) const;
    /// The requests that have the trait, in order.
    const std::vector<std::uint32_t>& holders(const Trait& trait) const {
        return features_[trait.position].holders;
    }

private:
    struct Feature {
        query::Matcher matcher;
        std::vector<std::uint32_t> holders;
    };
    struct Sighting {
        data::StringId key{};
        data::Value value;
        std::uint32_t request = 0;
    };

    void addFeatures(std::span<const Sighting> ofOneKey);
    void addThresholds(const std::string& key, const std::vector<Feature>& values);

    const query::Dataset* data_;
    std::uint32_t requests_ = 0;
    std::vector<Sighting> sightings_;
    std::vector<Feature> features_;
};

/// Whether the key's last word marks it as an id, as in "user.id" and "requestId".
bool namesAnId(std::string_view key);

} // namespace spanfire::analysis
