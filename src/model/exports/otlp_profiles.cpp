#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/data/line_ticks.h"
#include "model/exports/extract.h"
#include "model/exports/numbering.h"
#include "model/exports/otlp_common.h"
#include "model/exports/otlp_json.h"
#include "model/exports/otlp_messages.h"
#include "model/exports/writers.h"
#include "model/query/selection/empty_reason.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace spanfire::exports {
namespace {

namespace otlp = wire::otlp;
using Indices = google::protobuf::RepeatedField<std::int32_t>;

/// Writes the layout of opentelemetry-proto 1.10 and later. What only pprof has a field for goes
/// into the `pprof.*` attributes of the semantic conventions.
class OtlpProfilesWriter {
public:
    OtlpProfilesWriter(const data::Dictionary& dictionary, bool approximate,
                       otlp::ProfilesData& message, std::set<std::string>& dropped)
        : dictionary_(dictionary), common_(dictionary), approximate_(approximate),
          message_(message), tables_(*message.mutable_dictionary()), dropped_(dropped) {
        tables_.add_mapping_table();
        tables_.add_location_table();
        tables_.add_function_table();
        auto& noLink = *tables_.add_link_table(); // Consumers check the length of every id.
        noLink.set_trace_id(std::string(16, '\0'));
        noLink.set_span_id(std::string(8, '\0'));
        tables_.add_string_table("");
        tables_.add_attribute_table();
        tables_.add_stack_table();
    }

    void add(const data::Profile& profile) {
        auto& resource = resources_[profile.resource];
        if (!resource)
            common_.fillResource(*(resource = message_.add_resource_profiles()), profile.resource);
        auto& scope = *resource->add_scope_profiles();
        common_.fillScope(scope, profile.scope);
        for (const auto id : profile.mappings)
            mapping(id);

        // OTLP viewers show the first profile, so pprof's default type (the named one, else the
        // last) goes first.
        std::vector<std::size_t> order(profile.types.size());
        std::iota(order.begin(), order.end(), 0);
        const auto named =
            std::ranges::find(profile.types, profile.defaultType, &data::ValueType::type);
        const auto shown =
            order.begin() + std::min(named - profile.types.begin(), std::ssize(order) - 1);
        std::rotate(order.begin(), shown, shown + 1);
        if (order.size() > 1 || !profile.mappings.empty() || named != profile.types.end())
            describeOrder(*scope.mutable_scope(), profile, order);
        for (const auto type : order)
            addPart(*scope.add_profiles(), profile, type, type == order.front());
    }

private:
    void describeOrder(otlp::InstrumentationScope& scope, const data::Profile& profile,
                       const std::vector<std::size_t>& order) const {
        auto& positions = *scope.add_attributes();
        positions.set_key("pprof.scope.sample_type_order");
        for (const auto type : order)
            positions.mutable_value()->mutable_array_value()->add_values()->set_int_value(
                static_cast<std::int64_t>(type));
        if (profile.defaultType != data::StringId{}) {
            auto& chosen = *scope.add_attributes();
            chosen.set_key("pprof.scope.default_sample_type");
            chosen.mutable_value()->set_string_value(common_.text(profile.defaultType));
        }
    }

    void addPart(otlp::Profile& to, const data::Profile& profile, std::size_t type, bool isFirst) {
        fill(*to.mutable_sample_type(), profile.types[type]);
        fill(*to.mutable_period_type(), profile.periodType);
        to.set_time_unix_nano(profile.timeNs);
        to.set_duration_nano(profile.durationNs);
        to.set_period(profile.period);
        to.set_dropped_attributes_count(profile.droppedAttributes);
        addProfileAttributes(*to.mutable_attribute_indices(), profile);
        if (isFirst) {
            if (profile.profileId.size() == sizeof(TraceId))
                to.set_profile_id(profile.profileId);
            if (!data::hasLineTicks(dictionary_, profile)) {
                to.set_original_payload_format(common_.text(profile.payloadFormat));
                to.set_original_payload(profile.payload);
            }
        }
        const auto& rows = profile.samples;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            auto& sample = *to.add_samples();
            const auto& ids = profile.links[rows.link[row]];
            sample.set_stack_index(stack(rows.stack[row]));
            sample.set_link_index(link(ids));
            addAttributes(*sample.mutable_attribute_indices(), rows.attributes[row]);
            if (ids.localRoot != SpanId{} &&
                !data::findAttribute(dictionary_, rows.attributes[row], "local root span id"))
                addText(*sample.mutable_attribute_indices(), "local root span id",
                        std::to_string(raw(ids.localRoot)));
            sample.add_values(rows.values[type][row]);
            if (rows.timeOf(row) != 0)
                sample.add_timestamps_unix_nano(rows.timeOf(row));
        }
    }

    void fill(otlp::ValueType& to, const data::ValueType& type) {
        to.set_type_strindex(text(dictionary_[type.type]));
        to.set_unit_strindex(text(dictionary_[type.unit]));
        if (type.temporality != data::Temporality::Unspecified)
            dropped_.insert("temporality");
    }

    void addProfileAttributes(Indices& to, const data::Profile& profile) {
        addAttributes(to, profile.attributes);
        addText(to, "pprof.profile.drop_frames", dictionary_[profile.dropFrames]);
        addText(to, "pprof.profile.keep_frames", dictionary_[profile.keepFrames]);
        addText(to, "pprof.profile.doc_url", dictionary_[profile.docUrl]);
        otlp::AnyValue comments;
        for (const auto comment : profile.comments)
            comments.mutable_array_value()->add_values()->set_string_value(common_.text(comment));
        if (approximate_)
            comments.mutable_array_value()->add_values()->set_string_value(
                std::string(query::kApproximateNote));
        if (comments.has_array_value())
            to.Add(attribute("pprof.profile.comment", comments));
    }

    /// Keys must be unique, so the values of a label that repeats become one array.
    void addAttributes(Indices& to, data::AttributesId set) {
        const auto [known, isNew] = sets_.try_emplace(set);
        for (auto rest = dictionary_[set]; isNew && !rest.empty();) {
            const auto same = rest.first(
                std::ranges::find_if(rest, [&](auto& each) { return each.key != rest[0].key; }) -
                rest.begin());
            otlp::AnyValue value;
            for (const auto& each : same) {
                common_.fill(same.size() > 1 ? *value.mutable_array_value()->add_values() : value,
                             each.value);
                if (each.unit != same.back().unit && each.value.kind == data::ValueKind::Int)
                    dropped_.insert("all but one unit of a repeated label");
            }
            known->second.push_back(
                attribute(dictionary_[same[0].key], value, dictionary_[same.back().unit]));
            rest = rest.subspan(same.size());
        }
        to.Add(known->second.begin(), known->second.end());
    }

    void addText(Indices& to, std::string_view key, std::string_view content) {
        otlp::AnyValue value;
        value.set_string_value(validUtf8(content));
        if (!content.empty())
            to.Add(attribute(key, value));
    }

    void addFlag(Indices& to, std::string_view key, bool isSet) {
        otlp::AnyValue value;
        value.set_bool_value(true);
        if (isSet)
            to.Add(attribute(key, value));
    }

    std::int32_t attribute(std::string_view key, const otlp::AnyValue& value,
                           std::string_view unit = {}) {
        otlp::KeyValueAndUnit entry;
        entry.set_key_strindex(text(key));
        *entry.mutable_value() = value;
        entry.set_unit_strindex(text(unit));
        return attributes_.of(entry.SerializeAsString(),
                              [&](auto) { *tables_.add_attribute_table() = entry; });
    }

    std::int32_t text(std::string_view value) {
        const auto valid = validUtf8(value);
        if (valid != value)
            dropped_.insert("bytes that are not UTF-8");
        return strings_.of(valid, [&](auto) { tables_.add_string_table(valid); });
    }

    std::int32_t link(const data::Link& ids) {
        return links_.of({ids.trace, ids.span}, [&](auto) {
            auto& to = *tables_.add_link_table();
            to.set_trace_id(toBytes(ids.trace));
            to.set_span_id(toBytes(ids.span));
        });
    }

    std::int32_t function(data::FunctionId id) {
        return functions_.of(id, [&](auto) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_function_table();
            to.set_name_strindex(text(dictionary_[from.name]));
            to.set_system_name_strindex(text(dictionary_[from.systemName]));
            to.set_filename_strindex(text(dictionary_[from.file]));
            to.set_start_line(from.startLine);
        });
    }

    std::int32_t mapping(data::MappingId id) {
        return mappings_.of(id, [&](auto) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_mapping_table();
            to.set_memory_start(from.memoryStart);
            to.set_memory_limit(from.memoryLimit);
            to.set_file_offset(from.fileOffset);
            to.set_filename_strindex(text(dictionary_[from.file]));
            auto& indices = *to.mutable_attribute_indices();
            addAttributes(indices, from.attributes);
            addText(indices, "process.executable.build_id.gnu", dictionary_[from.buildId]);
            addFlag(indices, "pprof.mapping.has_functions", from.hasFunctions);
            addFlag(indices, "pprof.mapping.has_filenames", from.hasFilenames);
            addFlag(indices, "pprof.mapping.has_line_numbers", from.hasLineNumbers);
            addFlag(indices, "pprof.mapping.has_inline_frames", from.hasInlineFrames);
        });
    }

    std::int32_t location(data::LocationId id) {
        return locations_.of(id, [&](auto) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_location_table();
            to.set_mapping_index(mapping(from.mapping));
            to.set_address(from.address);
            for (const auto& each : dictionary_[from.lines]) {
                auto& line = *to.add_lines();
                line.set_function_index(function(each.function));
                line.set_line(each.line);
                line.set_column(each.column);
            }
            addAttributes(*to.mutable_attribute_indices(), from.attributes);
            addFlag(*to.mutable_attribute_indices(), "pprof.location.is_folded", from.isFolded);
        });
    }

    std::int32_t stack(data::StackId id) {
        return stacks_.of(id, [&](auto) {
            auto& to = *tables_.add_stack_table();
            for (auto node = id; node != data::StackId{}; node = dictionary_[node].parent)
                to.add_location_indices(location(dictionary_[node].location));
        });
    }

    const data::Dictionary& dictionary_;
    OtlpCommon common_;
    bool approximate_;
    otlp::ProfilesData& message_;
    otlp::ProfilesDictionary& tables_;
    std::map<data::ResourceId, otlp::ResourceProfiles*> resources_;
    absl::flat_hash_map<data::AttributesId, std::vector<std::int32_t>> sets_;
    Numbering<std::string> strings_;
    Numbering<std::string> attributes_;
    Numbering<std::pair<TraceId, SpanId>> links_;
    Numbering<data::FunctionId> functions_;
    Numbering<data::MappingId> mappings_;
    Numbering<data::LocationId> locations_;
    Numbering<data::StackId> stacks_;
    std::set<std::string>& dropped_;
};

Result<Document> writeProfilesAs(const Request& request,
                                 Result<std::string> (*encode)(const otlp::ProfilesData&)) {
    const auto batch = extractProfiles(request, Readings::Each);
    SPANFIRE_TRY(batch);
    std::set<std::string> dropped;
    const auto message =
        profilesMessage(batch->dictionary, batch->profiles,
                        request.selection.byTime && request.selection.picksSpans(), dropped);
    return encode(message).map(
        [&](auto bytes) { return Document{std::move(bytes), {dropped.begin(), dropped.end()}}; });
}

} // namespace

otlp::ProfilesData profilesMessage(const data::Dictionary& dictionary,
                                   std::span<const data::Profile> profiles, bool approximate,
                                   std::set<std::string>& dropped) {
    otlp::ProfilesData message;
    OtlpProfilesWriter writer(dictionary, approximate, message, dropped);
    for (const auto& profile : profiles)
        writer.add(profile);
    return message;
}

Result<Document> writeOtlpProfiles(const Request& request) {
    return writeProfilesAs(request, [](const otlp::ProfilesData& all) { return serialized(all); });
}

Result<Document> writeOtlpProfilesJson(const Request& request) {
    return writeProfilesAs(request, [](const otlp::ProfilesData& all) -> Result<std::string> {
        return toOtlpJson(all);
    });
}

} // namespace spanfire::exports
