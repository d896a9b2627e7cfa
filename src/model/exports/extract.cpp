#include "model/exports/extract.h"

#include "model/base/memo.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/data/dictionary_builder.h"
#include "model/exports/link_completion.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "model/query/samples/caveats.h"
#include "model/query/samples/code_origin.h"
#include "model/query/samples/sample_scan.h"
#include "model/query/samples/stack_folder.h"
#include "model/query/selection/empty_reason.h"
#include "model/query/selection/filter.h"
#include "model/query/selection/pattern.h"
#include "model/query/selection/picking.h"
#include "model/query/spans/spans.h"

#include <algorithm>
#include <map>

namespace spanfire::exports {
namespace {

tl::unexpected<Error> nothingSelected(const Request& request) {
    const auto reason = query::whyEmpty(request.data, request.selection, request.stop);
    return reason ? fail(Errc::NotFound, "nothing to export. {}", reason->text)
                  : fail(reason.error());
}

/// What is kept of one stored profile.
struct Kept {
    std::vector<bool> rows;
    std::map<std::uint32_t, std::vector<std::int64_t>> values; ///< By type, for every stored row.
    std::map<std::uint32_t, data::ValueType> types;            ///< What those values are in.
};

/// A combined type's name and unit are each those of one of its parts.
data::ValueType spellingOf(const query::Dataset& data, const query::TypeEntry& entry) {
    data::ValueType spelling;
    for (const auto& column : entry.columns) {
        const auto& stored = data.profile(column.profile).types[column.index];
        if (data.dictionary()[stored.type] == entry.type.name)
            spelling.type = stored.type;
        if (data.dictionary()[stored.unit] == entry.type.unit)
            spelling.unit = stored.unit;
    }
    return spelling;
}

void keepRows(std::map<std::uint32_t, Kept>& byProfile, const query::Dataset& data,
              const query::SampleSet& set) {
    const auto spelling = spellingOf(data, *set.type);
    for (const auto& group : set.groups) {
        const auto rows = data.rowsOf(group.run.profile).size();
        const auto* column = set.type->columnOf(group.run.profile);
        auto& kept = byProfile[group.run.profile];
        auto& values = kept.values[column->index];
        auto& type = kept.types[column->index] =
            data.profile(group.run.profile).types[column->index];
        if (!set.type->parts.empty())
            type = {spelling.type, spelling.unit, type.temporality};
        kept.rows.resize(rows);
        values.resize(rows);
        for (const auto& sample : set.samplesOf(group)) {
            kept.rows[sample.row] = true;
            values[sample.row] = sample.cost.value;
        }
    }
}

/// One profile for each resource that the kept rows have.
void addProfiles(data::Batch& batch, const query::Dataset& data, std::uint32_t at, const Kept& kept,
                 LinkIds ids) {
    const auto& stored = data.profile(at);
    data::ProfileHeader header = stored;
    header.types.clear();
    for (const auto& [index, type] : kept.types) {
        header.types.push_back(type);
        if (stored.types[index].type == stored.defaultType)
            header.defaultType = type.type;
    }
    if (std::ranges::count(header.types, header.defaultType, &data::ValueType::type) == 0)
        header.defaultType = {};

    std::vector links(data.linksOf(at).begin(), data.linksOf(at).end());
    for (std::uint32_t link = 0; link < links.size() && ids == LinkIds::Completed; ++link)
        if (const auto span = data.links().spanOf({at, link}); span != query::kNoSpan)
            links[link] = completed(links[link], data.spans()[span]);

    std::map<data::ResourceId, data::Profile> byResource;
    auto from = data.rowsOf(at);
    while (from.next()) {
        if (!kept.rows[from.row()])
            continue;
        const auto resource = data.links().resourceOf({at, from.link()});
        auto& profile = byResource[resource];
        auto& to = profile.samples;
        if (to.size() == 0) {
            static_cast<data::ProfileHeader&>(profile) = header;
            profile.resource = resource;
            to.values.resize(header.types.size());
        }
        if (const auto& link = links[from.link()]; link != profile.links.back())
            profile.links.push_back(link);
        to.link.push_back(static_cast<std::uint32_t>(profile.links.size() - 1));
        to.stack.push_back(from.stack());
        to.attributes.push_back(from.labels());
        if (from.hasTimes())
            to.timeNs.push_back(from.timeNs());
        auto column = to.values.begin();
        for (const auto& [index, values] : kept.values)
            (column++)->push_back(values[from.row()]);
    }
    for (auto& [resource, profile] : byResource) {
        // The payload would bring back what the selection left out.
        if (profile.samples.size() != from.size() || profile.types.size() != stored.types.size()) {
            profile.payload.clear();
            profile.payloadFormat = {};
            profile.profileId.clear();
        }
        batch.profiles.push_back(std::move(profile));
    }
}

/// Rebuilds stacks without the frames that `hide` and `hideLibraries` take out.
class FrameHider {
public:
    FrameHider(const query::Dataset& data, std::vector<query::Pattern> patterns, bool hideLibraries)
        : data_(data), patterns_(std::move(patterns)), builder_(data.dictionary()) {
        if (hideLibraries)
            isOwn_.emplace(data);
    }

    void apply(data::Batch& batch) {
        for (auto& profile : batch.profiles)
            for (auto& stack : profile.samples.stack)
                stack = rebuilt(stack);
        batch.dictionary = builder_.dictionary();
    }

private:
    data::StackId rebuilt(data::StackId stack) {
        auto& known = stacks_[raw(stack)];
        if (!known) {
            std::vector<data::LocationId> locations;
            std::optional<data::LocationId> outermost;
            for (; stack != data::StackId{}; stack = data_.dictionary()[stack].parent) {
                outermost = data_.dictionary()[stack].location;
                if (const auto kept = rebuilt(*outermost, false))
                    locations.push_back(*kept);
            }
            if (isOwn_ && outermost && locations.empty())
                if (const auto kept = rebuilt(*outermost, true))
                    locations.push_back(*kept);
            known = builder_.stack(locations);
        }
        return *known;
    }

    /// With `keepsOutermost`, the location's outermost frame stays even if it is a library's.
    std::optional<data::LocationId> rebuilt(data::LocationId id, bool keepsOutermost) {
        const auto frames = data_.frames().of(id);
        auto location = data_.dictionary()[id];
        const auto lines = data_.dictionary()[location.lines];
        const auto stays = [&](std::size_t position, data::FunctionId entry) {
            return !isHidden(frames[position], entry) &&
                   (!isOwn_ || (keepsOutermost && position == 0) || (*isOwn_)(frames[position]));
        };
        std::vector<data::Line> kept;
        for (std::size_t at = 0; at < lines.size(); ++at)
            if (stays(lines.size() - 1 - at, lines[at].function))
                kept.push_back(lines[at]);
        if (kept.empty() && (!lines.empty() || !stays(0, {})))
            return std::nullopt;
        location.lines = builder_.intern(kept);
        return builder_.intern(location);
    }

    bool isHidden(query::FrameId frame, data::FunctionId entry) {
        auto& hidden = hidden_[{frame, entry}];
        if (!hidden)
            hidden = std::ranges::any_of(patterns_, [&](const auto& pattern) {
                return query::isFoundInFrame(pattern, data_.dictionary(), data_.frames()[frame],
                                             entry);
            });
        return *hidden;
    }

    const query::Dataset& data_;
    std::vector<query::Pattern> patterns_;
    std::optional<query::OwnCode> isOwn_;
    data::DictionaryBuilder builder_;
    Memo<std::optional<data::StackId>> stacks_;
    std::map<std::pair<query::FrameId, data::FunctionId>, std::optional<bool>> hidden_;
};

/// Metrics belong to no span, so they go with the matchers and the time range alone.
Result<std::vector<data::MetricPoint>> extractMetrics(const Request& request) {
    std::vector<data::MetricPoint> kept;
    if (request.selection.picksSpans())
        return kept;
    const auto selected = query::selectMetricPoints(request.data, request.selection, request.stop);
    SPANFIRE_TRY(selected);
    for (const auto at : *selected)
        kept.push_back(query::metricPointAt(request.data, at));
    return kept;
}

/// Where profiles stay apart, each keeps its own names and units.
std::vector<const query::TypeEntry*> typesToExtract(const query::Dataset& data, Readings readings) {
    if (readings == Readings::Each)
        return data.types().uncombined();
    std::vector<const query::TypeEntry*> types;
    for (const auto& entry : data.types().all())
        types.push_back(&entry);
    return types;
}

} // namespace

Result<data::Batch> extractProfiles(const Request& request, Readings readings, LinkIds links) {
    const auto& data = request.data;
    const auto chosen = data.types().find(request.selection.type);
    SPANFIRE_TRY(chosen);
    std::map<std::uint32_t, Kept> byProfile;
    for (const auto* entry :
         request.selection.type.empty() ? typesToExtract(data, readings) : std::vector{*chosen}) {
        if (!entry)
            break;
        auto selection = request.selection;
        selection.type = entry->selector();
        if (readings == Readings::Each)
            selection.kind = query::Kind::Delta;
        const auto set = query::selectRows(data, selection, request.stop);
        SPANFIRE_TRY(set);
        keepRows(byProfile, data, *set);
    }
    if (byProfile.empty())
        return nothingSelected(request);

    data::Batch batch{.dictionary = data.dictionary()};
    for (const auto& [at, kept] : byProfile)
        addProfiles(batch, data, at, kept, links);
    std::vector<query::Pattern> hidden;
    for (const auto& expression : request.selection.hide)
        SPANFIRE_TRY(query::Pattern::compile(expression).map([&](const auto& made) {
            hidden.push_back(made);
        }));
    if (!hidden.empty() || request.selection.hideLibraries)
        FrameHider(data, std::move(hidden), request.selection.hideLibraries).apply(batch);
    return batch;
}

Result<std::vector<data::Span>> extractSpans(const Request& request) {
    const auto& tree = request.data.spans();
    const auto& selection = request.selection;
    auto indexes = query::selectSpans(request.data, selection, request.stop);
    SPANFIRE_TRY(indexes);
    if (!selection.own && (!selection.operation.empty() || selection.hasBand()))
        *indexes = query::withDescendants(tree, *indexes);
    std::vector<data::Span> spans;
    spans.reserve(indexes->size());
    for (const auto index : *indexes)
        spans.push_back(tree[index]);
    return spans;
}

Result<data::Batch> extractEverything(const Request& request, LinkIds links) {
    SPANFIRE_TRY(request.data.types().find(request.selection.type));
    auto batch = extractProfiles(request, Readings::Each, links);
    if (!batch && batch.error().code == Errc::NotFound) // Other signals may still be selected.
        batch = data::Batch{.dictionary = request.data.dictionary()};
    SPANFIRE_TRY(batch);
    SPANFIRE_TRY(extractSpans(request).map([&](auto spans) { batch->spans = std::move(spans); }));
    SPANFIRE_TRY(
        extractMetrics(request).map([&](auto points) { batch->metrics = std::move(points); }));
    const auto logs = query::selectLogs(request.data, request.selection, {}, request.stop);
    SPANFIRE_TRY(logs);
    for (const auto at : *logs)
        batch->logs.push_back(query::logAt(request.data, at));
    return batch;
}

Result<query::SampleSet> extractTree(const Request& request, const query::SampleOptions& options) {
    auto samples = query::selectSamples(request.data, request.selection, options, request.stop);
    if (samples && samples->groups.empty())
        return nothingSelected(request);
    return samples;
}

std::string captionFlagsOf(const query::Selection& selection) {
    std::string flags;
    for (const auto& word : query::toArguments(selection))
        flags += (flags.empty() ? " | " : " ") + shellWord(word);
    return flags;
}

std::string captionOf(const Request& request, const query::SampleSet& samples) {
    auto caption =
        fmt::format("{}: {} in {}", samples.type->type.name,
                    formatValue(static_cast<double>(samples.total().value), samples.unit()),
                    countOf(samples.total().samples, "sample"));
    if (samples.diffBase != 0)
        caption += ", shares of the base's " +
                   formatValue(static_cast<double>(samples.diffBase), samples.unit());
    if (const auto caveats =
            query::caveatsOn(request.data, request.selection, samples, request.stop))
        for (const auto& caveat : *caveats)
            caption += ", " + caveat.brief;
    return caption + captionFlagsOf(request.selection);
}

} // namespace spanfire::exports
