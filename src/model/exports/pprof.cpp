#include "model/data/attributes.h"
#include "model/data/line_ticks.h"
#include "model/exports/extract.h"
#include "model/exports/numbering.h"
#include "model/exports/writers.h"
#include "model/formats/compression.h"
#include "model/query/selection/empty_reason.h"

#include <pprof.pb.h>

#include <algorithm>
#include <set>

namespace spanfire::exports {
namespace {

namespace pprof = wire::pprof;

/// Merges profiles into one message. Samples are serialised one by one, which protobuf allows for
/// a repeated field, since as objects they would take ten times the memory.
class PprofWriter {
public:
    explicit PprofWriter(const data::Dictionary& dictionary) : dictionary_(dictionary) {
        tables_.add_string_table("");
    }

    Document write(const std::vector<data::Profile>& profiles, const query::SampleType& shown,
                   bool approximate) {
        writeHeader(profiles, shown);
        if (approximate)
            tables_.add_comment(text(query::kApproximateNote));
        std::string samples;
        for (const auto& profile : profiles)
            writeSamples(profile, samples);
        return {
            formats::compress(formats::Compression::Gzip, tables_.SerializeAsString() + samples),
            {dropped_.begin(), dropped_.end()}};
    }

private:
    using TypeKey = std::pair<data::StringId, data::StringId>;

    void dropIf(bool present, std::string_view what) {
        if (present)
            dropped_.emplace(what);
    }

    void writeHeader(const std::vector<data::Profile>& profiles, const query::SampleType& shown) {
        const auto& first = profiles.front();
        TimeRange covered;
        std::vector<data::StringId> comments;
        for (const auto& profile : profiles) {
            for (const auto& type : profile.types)
                if (columnOf(type) == types_.size())
                    addType(type);
            for (const auto id : profile.mappings)
                mapping(id);
            for (const auto comment : profile.comments)
                if (&profile == &first || std::ranges::count(comments, comment) == 0)
                    comments.push_back(comment);
            if (isDate(profile.timeNs))
                covered.include(
                    {profile.timeNs, query::wrappingAdd(profile.timeNs, profile.durationNs)});
            noteWhatIsLost(profile, first);
        }
        const bool merged = profiles.size() > 1 && !covered.empty();
        tables_.set_time_nanos(merged ? covered.firstNs : first.timeNs);
        tables_.set_duration_nanos(merged ? covered.lengthNs() : first.durationNs);
        if (first.periodType != data::ValueType{})
            fill(*tables_.mutable_period_type(), first.periodType);
        tables_.set_period(first.period);
        tables_.set_drop_frames(text(first.dropFrames));
        tables_.set_keep_frames(text(first.keepFrames));
        tables_.set_doc_url(text(first.docUrl));
        for (const auto comment : comments)
            tables_.add_comment(text(comment));
        const auto isShown = [&](const TypeKey& type) {
            return dictionary_[type.first] == shown.name;
        };
        tables_.set_default_sample_type(profiles.size() > 1 && std::ranges::any_of(types_, isShown)
                                            ? text(shown.name)
                                            : text(first.defaultType));
    }

    void noteWhatIsLost(const data::Profile& profile, const data::Profile& first) {
        dropIf(profile.resource != data::ResourceId{}, "resources");
        dropIf(profile.scope != data::ScopeId{}, "instrumentation scopes");
        dropIf(profile.attributes != data::AttributesId{}, "profile attributes");
        dropIf(!profile.payload.empty(), data::hasLineTicks(dictionary_, profile)
                                             ? "V8's counts by line"
                                             : "original payloads");
        dropIf(std::tie(profile.timeNs, profile.durationNs, profile.period) !=
                   std::tie(first.timeNs, first.durationNs, first.period),
               "each profile's own time and period");
        dropIf(profile.dropFrames != first.dropFrames || profile.keepFrames != first.keepFrames,
               "all but the first profile's drop_frames");
    }

    std::size_t columnOf(const data::ValueType& type) const {
        return std::ranges::find(types_, TypeKey{type.type, type.unit}) - types_.begin();
    }

    void addType(const data::ValueType& type) {
        types_.emplace_back(type.type, type.unit);
        fill(*tables_.add_sample_type(), type);
        dropIf(type.temporality != data::Temporality::Unspecified, "temporality");
    }

    void fill(pprof::ValueType& to, const data::ValueType& type) {
        to.set_type(text(type.type));
        to.set_unit(text(type.unit));
    }

    void writeSamples(const data::Profile& profile, std::string& bytes) {
        const auto& rows = profile.samples;
        pprof::Profile holder;
        auto& sample = *holder.add_sample();
        for (std::size_t row = 0; row < rows.size(); ++row) {
            sample.Clear();
            for (auto node = rows.stack[row]; node != data::StackId{};
                 node = dictionary_[node].parent)
                sample.add_location_id(location(dictionary_[node].location));
            sample.mutable_value()->Resize(static_cast<int>(types_.size()), 0);
            for (std::size_t type = 0; type < profile.types.size(); ++type)
                sample.set_value(static_cast<int>(columnOf(profile.types[type])),
                                 rows.values[type][row]);
            for (const auto& attribute : dictionary_[rows.attributes[row]])
                addLabels(sample, attribute);
            addLinkLabels(sample, profile.links[rows.link[row]], rows.attributes[row]);
            dropIf(rows.timeOf(row) != 0 && !has(rows.attributes[row], "end_timestamp_ns"),
                   "sample timestamps");
            holder.AppendToString(&bytes);
        }
    }

    bool has(data::AttributesId labels, std::string_view key) const {
        return data::findAttribute(dictionary_, labels, key) != nullptr;
    }

    /// An array is how OTLP holds a label that repeats.
    void addLabels(pprof::Sample& sample, const data::Attribute& attribute) {
        const bool repeats = attribute.value.kind == data::ValueKind::Array;
        for (const auto& item :
             repeats ? dictionary_[attribute.value.items] : std::span(&attribute, 1)) {
            auto& label = *sample.add_label();
            label.set_key(text(attribute.key));
            if (item.value.kind == data::ValueKind::Int) {
                label.set_num(item.value.number);
                label.set_num_unit(text(attribute.unit));
            } else {
                label.set_str(text(data::valueText(dictionary_, item.value)));
                dropIf(item.value.kind != data::ValueKind::String,
                       "the types of labels that are neither text nor whole numbers");
            }
        }
    }

    void addLinkLabels(pprof::Sample& sample, const data::Link& link, data::AttributesId labels) {
        const auto add = [&](std::string_view key, const std::string& value) {
            auto& label = *sample.add_label();
            label.set_key(text(key));
            label.set_str(text(value));
        };
        if (link.span != SpanId{} && !has(labels, "span_id") && !has(labels, "span id") &&
            !has(labels, "profile_id"))
            add("span_id", toHex(link.span));
        if (link.trace && !has(labels, "trace_id"))
            add("trace_id", toHex(link.trace));
        if (link.localRoot != SpanId{} && !has(labels, "local root span id"))
            add("local root span id", std::to_string(raw(link.localRoot)));
    }

    std::int64_t text(std::string_view value) {
        return strings_.of(std::string(value),
                           [&](auto) { tables_.add_string_table(std::string(value)); });
    }
    std::int64_t text(data::StringId id) { return text(dictionary_[id]); }

    /// pprof has no id 0, so here even the empty entry gets a number.
    std::uint64_t function(data::FunctionId id) {
        return functions_.of(raw(id) + 1, [&](auto position) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_function();
            to.set_id(position);
            to.set_name(text(from.name));
            to.set_system_name(text(from.systemName));
            to.set_filename(text(from.file));
            to.set_start_line(from.startLine);
        });
    }

    std::uint64_t mapping(data::MappingId id) {
        return mappings_.of(id, [&](auto position) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_mapping();
            to.set_id(position);
            to.set_memory_start(from.memoryStart);
            to.set_memory_limit(from.memoryLimit);
            to.set_file_offset(from.fileOffset);
            to.set_filename(text(from.file));
            to.set_build_id(text(from.buildId));
            to.set_has_functions(from.hasFunctions);
            to.set_has_filenames(from.hasFilenames);
            to.set_has_line_numbers(from.hasLineNumbers);
            to.set_has_inline_frames(from.hasInlineFrames);
            dropIf(from.attributes != data::AttributesId{}, "mapping attributes");
        });
    }

    std::uint64_t location(data::LocationId id) {
        return locations_.of(raw(id) + 1, [&](auto position) {
            const auto& from = dictionary_[id];
            auto& to = *tables_.add_location();
            to.set_id(position);
            to.set_mapping_id(mapping(from.mapping));
            to.set_address(from.address);
            to.set_is_folded(from.isFolded);
            for (const auto& each : dictionary_[from.lines]) {
                auto& line = *to.add_line();
                line.set_function_id(function(each.function));
                line.set_line(each.line);
                line.set_column(each.column);
            }
            dropIf(from.attributes != data::AttributesId{}, "frame attributes");
        });
    }

    const data::Dictionary& dictionary_;
    pprof::Profile tables_; ///< Everything but the samples.
    std::vector<TypeKey> types_;
    Numbering<std::string> strings_;
    Numbering<std::uint32_t> functions_;
    Numbering<data::MappingId> mappings_;
    Numbering<std::uint32_t> locations_;
    std::set<std::string, std::less<>> dropped_;
};

} // namespace

Result<Document> writePprof(const Request& request) {
    return extractProfiles(request, Readings::Combined).map([&](const data::Batch& batch) {
        return PprofWriter(batch.dictionary)
            .write(batch.profiles, request.data.types().all().front().type,
                   request.selection.byTime && request.selection.picksSpans());
    });
}

} // namespace spanfire::exports
