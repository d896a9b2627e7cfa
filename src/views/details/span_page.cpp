#include "views/details/details_pages.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/spans/spans.h"
#include "views/selection/search_box.h"
#include "views/widgets/labels.h"

namespace spanfire::views {
namespace {

DetailsRow filterRow(const QString& label, const std::string& key, std::string_view value) {
    return {.key = label,
            .value = qs(value),
            .filter = query::Matcher{.key = key, .value = std::string(value)}};
}

DetailsRow copyRow(AppState* state, const QString& label, const std::string& value) {
    return {.key = label, .value = qs(value), .open = [state, value] { state->copy(qs(value)); }};
}

void appendNested(std::vector<DetailsRow>& rows, const data::Dictionary& dictionary,
                  data::AttributesId set) {
    for (auto& row : attributeRows(dictionary, set, false)) {
        row.key.prepend("  ");
        rows.push_back(std::move(row));
    }
}

void appendDropped(std::vector<DetailsRow>& rows, std::uint32_t count) {
    if (count > 0)
        rows.push_back({.key = "Dropped by the sender", .value = qs(formatCount(count))});
}

Result<DetailsSection> timingSection(AppState* state, const query::Dataset& data,
                                     const query::Selection& selection, query::SpanIndex index,
                                     std::stop_token stop) {
    const auto& span = data.spans()[index];
    const auto duration = static_cast<double>(span.durationNs());
    DetailsSection section{.rows = {{.key = "Duration", .value = qs(formatDuration(duration))}}};
    if (span.status == data::StatusCode::Error) {
        auto row = filterRow("Status", "span.status", "error");
        row.value = ("error " + qs(data.dictionary()[span.statusMessage])).trimmed();
        row.isError = true;
        section.rows.push_back(std::move(row));
    }
    const auto* type = data.types().find(selection.type).value_or(nullptr);
    if (!type)
        return section;
    const auto costs = query::spanCosts(data, selection, {&index, 1}, stop);
    SPANFIRE_TRY(costs);
    const auto addCost = [&](const QString& label, const query::Cost& cost, query::Scope scope) {
        section.rows.push_back(
            {.key = label + qs(type->type.name),
             .value = costText(cost, type->type.unit),
             .open =
                 [state, scope, ref = query::refOf(span)] {
                     state->select(
                         query::withScope(*state->data(), state->selection(), ref, scope));
                 },
             .bar =
                 duration > 0 ? static_cast<double>(cost.value) * type->nsPerUnit / duration : 0});
    };
    addCost("Total ", costs->front().withDescendants, query::Scope::WithDescendants);
    if (costs->front().own != costs->front().withDescendants)
        addCost("Own ", costs->front().own, query::Scope::Own);
    return section;
}

DetailsSection eventSection(const data::Dictionary& dictionary, const data::Span& span) {
    DetailsSection section{"Events"};
    for (const auto& event : span.events) {
        const auto offset = static_cast<double>(event.timeNs) - static_cast<double>(span.startNs);
        section.rows.push_back({.key = "at " + qs(formatDuration(offset)),
                                .value = qs(dictionary[event.name]),
                                .isError = dictionary[event.name] == "exception"});
        appendNested(section.rows, dictionary, event.attributes);
    }
    appendDropped(section.rows, span.droppedEvents);
    return section;
}

DetailsSection linkSection(AppState* state, const query::Dataset& data, const data::Span& span) {
    DetailsSection section{"Links"};
    for (const auto& link : span.links) {
        const auto target = data.spans().find(link.span, link.trace);
        if (target == query::kNoSpan)
            section.rows.push_back(
                copyRow(state, "Span not in this data",
                        traceIdText(link.trace).toStdString() + " " + toHex(link.span)));
        else
            section.rows.push_back({.key = "Span",
                                    .value = qs(data.dictionary()[data.spans()[target].name]),
                                    .open = [state, ref = query::SpanRef{link.trace, link.span}] {
                                        jumpTo(*state, ref);
                                    }});
        appendNested(section.rows, data.dictionary(), link.attributes);
    }
    appendDropped(section.rows, span.droppedLinks);
    return section;
}

DetailsSection identitySection(AppState* state, const query::Dataset& data,
                               query::SpanIndex index) {
    const auto& span = data.spans()[index];
    DetailsSection section{"Span",
                           {{.key = "Start", .value = clockText(span.startNs, true)},
                            filterRow("Kind", "span.kind", data::nameOf(span.kind)),
                            copyRow(state, "Span id", toHex(span.id)),
                            copyRow(state, "Trace id", traceIdText(span.trace).toStdString())}};
    if (const auto parent = data.spans().parent(index); parent != query::kNoSpan)
        section.rows.push_back({.key = "Parent",
                                .value = qs(data.dictionary()[data.spans()[parent].name]),
                                .open = [state, ref = query::refOf(data.spans()[parent])] {
                                    state->selectSpan(ref);
                                }});
    else if (data.spans().isOrphan(index))
        section.rows.push_back(copyRow(state, "Missing parent", toHex(span.parent)));
    if (const auto traceState = data.dictionary()[span.traceState]; !traceState.empty())
        section.rows.push_back({.key = "Trace state", .value = qs(traceState)});
    return section;
}

DetailsSection scopeSection(const data::Dictionary& dictionary, const data::Scope& scope) {
    DetailsSection section{"Instrumentation scope", attributeRows(dictionary, scope.attributes)};
    if (const auto version = dictionary[scope.version]; !version.empty())
        section.rows.insert(section.rows.begin(), filterRow("Version", "scope.version", version));
    if (const auto name = dictionary[scope.name]; !name.empty())
        section.rows.insert(section.rows.begin(), filterRow("Name", "scope.name", name));
    return section;
}

} // namespace

Result<DetailsPage> spanPage(AppState* state, const query::Dataset& data,
                             const query::Selection& selection, query::SpanRef ref,
                             std::stop_token stop) {
    const auto index = query::findSpan(data.spans(), ref);
    if (index == query::kNoSpan)
        return DetailsPage{.title = "Span " + qs(toHex(ref.id)),
                           .subtitle = "This span is not in the data. It may not have ended yet, "
                                       "or not have been sampled or exported."};
    const auto& dictionary = data.dictionary();
    const auto& span = data.spans()[index];
    const auto resource = dictionary[span.resource].attributes;
    auto timing = timingSection(state, data, selection, index, stop);
    SPANFIRE_TRY(timing);
    DetailsSection attributes{"Attributes", attributeRows(dictionary, span.attributes)};
    appendDropped(attributes.rows, span.droppedAttributes);
    return DetailsPage{
        .title = qs(dictionary[span.name]),
        .subtitle = qs(fmt::format("{} {}", data::serviceName(dictionary, span.resource),
                                   data::attributeText(dictionary, resource, "service.version")))
                        .trimmed(),
        .sections = {std::move(*timing),
                     std::move(attributes),
                     eventSection(dictionary, span),
                     linkSection(state, data, span),
                     identitySection(state, data, index),
                     {"Resource", attributeRows(dictionary, resource)},
                     scopeSection(dictionary, dictionary[span.scope])}};
}

} // namespace spanfire::views
