#include "model/formats/otlp/pprof_attributes.h"

#include "model/base/text.h"
#include "model/formats/io/limits.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace spanfire::formats::otlp {
namespace {

using namespace data;

class Absorber {
public:
    Absorber(const Dictionary& dictionary, std::vector<Attribute>& attributes)
        : dictionary_(dictionary), attributes_(attributes) {}

    std::optional<Value> take(std::string_view key, ValueKind kind) {
        const auto found = std::ranges::find_if(attributes_, [&](const Attribute& each) {
            return each.value.kind == kind && dictionary_[each.key] == key;
        });
        if (found == attributes_.end())
            return std::nullopt;
        const auto value = found->value;
        attributes_.erase(found);
        return value;
    }

    void take(std::string_view key, bool& flag) {
        if (const auto value = take(key, ValueKind::Bool))
            flag = value->number != 0;
    }

    void take(std::string_view key, StringId& text) {
        if (const auto value = take(key, ValueKind::String))
            text = value->text;
    }

private:
    const Dictionary& dictionary_;
    std::vector<Attribute>& attributes_;
};

/// The profiles' positions in the pprof file; empty unless each has its own.
std::vector<std::size_t> originalOrder(std::span<const Attribute> order, std::size_t count) {
    std::vector<std::size_t> positions;
    for (const auto& item : order)
        positions.push_back(static_cast<std::size_t>(item.value.number));
    auto sorted = positions;
    std::ranges::sort(sorted);
    const bool fits = !sorted.empty() && sorted.size() == count && sorted.back() == count - 1 &&
                      std::ranges::adjacent_find(sorted) == sorted.end();
    return fits && count <= kMaxSampleTypes ? positions : std::vector<std::size_t>();
}

bool differOnlyInType(ProfileHeader a, const ProfileHeader& b) {
    if (a.types.size() != 1 || b.types.size() != 1)
        return false;
    a.types = b.types;
    a.profileId = b.profileId;
    // Converters put the payload on one profile of the set.
    a.payloadFormat = b.payloadFormat;
    a.payload = b.payload;
    return a == b;
}

/// Joins single-type profiles on all that a row says but its value. The n-th of several equal
/// rows meets the n-th of the other types, so that repeated rows stay apart.
class Joiner {
public:
    explicit Joiner(const ProfileHeader& header, std::size_t typeCount) {
        static_cast<ProfileHeader&>(joined_) = header;
        joined_.types.resize(typeCount);
        joined_.samples.values.resize(typeCount);
    }

    void add(const Profile& part, std::size_t column) {
        joined_.types[column] = part.types[0];
        if (joined_.payload.empty()) {
            joined_.payload = part.payload;
            joined_.payloadFormat = part.payloadFormat;
        }
        auto& values = joined_.samples.values[column];
        for (std::size_t row = 0; row < part.samples.size(); ++row) {
            const auto to = rowFor(part, row, column);
            values.resize(joined_.samples.size());
            values[to] = part.samples.values[0][row];
        }
    }

    Profile finish() {
        auto& samples = joined_.samples;
        for (auto& values : samples.values)
            values.resize(samples.size());
        if (std::ranges::all_of(samples.timeNs, [](auto time) { return time == 0; }))
            samples.timeNs.clear();
        return std::move(joined_);
    }

private:
    struct EqualRows {
        std::vector<std::size_t> rows;
        std::uint32_t link = 0;
        std::size_t column = 0; ///< The last column that used these rows; `used` counts how many.
        std::size_t used = 0;
    };

    std::size_t rowFor(const Profile& part, std::size_t row, std::size_t column) {
        const auto& from = part.samples;
        const auto& link = part.links[from.link[row]];
        auto& equal = known_[{from.stack[row], from.attributes[row], link.span, link.trace,
                              from.timeOf(row)}];
        if (equal.rows.empty() && link != Link{}) {
            equal.link = static_cast<std::uint32_t>(joined_.links.size());
            joined_.links.push_back(link);
        }
        if (std::exchange(equal.column, column) != column)
            equal.used = 0;
        if (equal.used == equal.rows.size()) {
            auto& to = joined_.samples;
            equal.rows.push_back(to.size());
            to.stack.push_back(from.stack[row]);
            to.attributes.push_back(from.attributes[row]);
            to.link.push_back(equal.link);
            to.timeNs.push_back(from.timeOf(row));
        }
        return equal.rows[equal.used++];
    }

    Profile joined_;
    absl::flat_hash_map<std::tuple<StackId, AttributesId, SpanId, TraceId, std::int64_t>, EqualRows>
        known_;
};

} // namespace

void absorbPprofAttributes(const Dictionary& dictionary, std::vector<Attribute>& attributes,
                           Mapping& mapping) {
    Absorber absorber(dictionary, attributes);
    absorber.take("process.executable.build_id.gnu", mapping.buildId);
    absorber.take("pprof.mapping.has_functions", mapping.hasFunctions);
    absorber.take("pprof.mapping.has_filenames", mapping.hasFilenames);
    absorber.take("pprof.mapping.has_line_numbers", mapping.hasLineNumbers);
    absorber.take("pprof.mapping.has_inline_frames", mapping.hasInlineFrames);
}

void absorbPprofAttributes(const Dictionary& dictionary, std::vector<Attribute>& attributes,
                           Location& location) {
    Absorber(dictionary, attributes).take("pprof.location.is_folded", location.isFolded);
}

void absorbPprofAttributes(const Dictionary& dictionary, std::vector<Attribute>& attributes,
                           ProfileHeader& header) {
    Absorber absorber(dictionary, attributes);
    absorber.take("pprof.profile.drop_frames", header.dropFrames);
    absorber.take("pprof.profile.keep_frames", header.keepFrames);
    absorber.take("pprof.profile.doc_url", header.docUrl);
    if (const auto comments = absorber.take("pprof.profile.comment", ValueKind::Array))
        for (const auto& comment : dictionary[comments->items])
            header.comments.push_back(comment.value.text);

    // Some versions of the Collector's converter write an attribute for each comment.
    constexpr std::string_view kNumbered = "pprof.profile.comment.";
    std::map<unsigned, StringId> numbered;
    std::erase_if(attributes, [&](const Attribute& each) {
        const auto key = dictionary[each.key];
        const auto number = key.starts_with(kNumbered)
                                ? parseInt<unsigned>(key.substr(kNumbered.size()))
                                : std::nullopt;
        return number && numbered.emplace(*number, each.value.text).second;
    });
    for (const auto& [number, comment] : numbered)
        header.comments.push_back(comment);
}

bool rejoinPprofScope(DictionaryBuilder& builder, std::vector<Profile>& profiles) {
    if (profiles.empty())
        return false;
    const auto& dictionary = builder.dictionary();
    auto scope = dictionary[profiles[0].scope];
    std::vector attributes(dictionary[scope.attributes].begin(),
                           dictionary[scope.attributes].end());
    Absorber absorber(dictionary, attributes);
    const auto defaultType = absorber.take("pprof.scope.default_sample_type", ValueKind::String);
    const auto order = absorber.take("pprof.scope.sample_type_order", ValueKind::Array);
    if (!defaultType && !order)
        return false;
    const auto positions =
        originalOrder(dictionary[order.value_or(Value{}).items], profiles.size());
    scope.attributes = builder.attributes(attributes);
    for (auto& profile : profiles) {
        profile.scope = builder.intern(scope);
        if (defaultType)
            profile.defaultType = defaultType->text;
    }
    if (positions.empty() || !std::ranges::all_of(profiles, [&](const Profile& each) {
            return differOnlyInType(each, profiles[0]);
        }))
        return false;
    Joiner joiner(profiles[0], profiles.size());
    for (std::size_t at = 0; at < profiles.size(); ++at)
        joiner.add(profiles[at], positions[at]);
    profiles.clear();
    profiles.push_back(joiner.finish());
    return true;
}

} // namespace spanfire::formats::otlp
