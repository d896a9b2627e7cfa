#include "views/details/details_pages.h"

#include "model/analysis/span_profile.h"
#include "model/answers/source_folder.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/layout/frame_names.h"
#include "model/query/samples/line_costs.h"
#include "model/query/samples/neighbours.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"

#include <algorithm>
#include <map>

namespace spanfire::views {
namespace {

constexpr std::size_t kMostCostlyLines = 40;
constexpr std::size_t kMostSourceFiles = 4;
constexpr std::size_t kMostCallees = 10;
constexpr std::int64_t kContextLines = 2;

using FileLines = std::map<std::int64_t, query::Cost>;

DetailsRow linkRow(const QString& text, std::function<void()> open) {
    return {.value = text, .style = DetailsRow::Style::Paragraph, .open = std::move(open)};
}

/// A long name would wrap over several lines, so it loses its package.
QString listedName(std::string_view name) {
    constexpr std::size_t kLongestWholeName = 40;
    return qs(name.size() > kLongestWholeName ? layout::withoutPackage(name) : name);
}

/// The costliest lines that have a number, by file.
std::map<std::string, FileLines> costliestLines(std::vector<query::LineCost> lines) {
    std::ranges::stable_sort(lines, std::greater(), [](const query::LineCost& line) {
        return std::abs(static_cast<double>(line.total.value));
    });
    std::erase_if(lines, [](const query::LineCost& line) { return line.line <= 0; });
    lines.resize(std::min(lines.size(), kMostCostlyLines));
    std::map<std::string, FileLines> files;
    for (const auto& line : lines)
        if (files.size() < kMostSourceFiles || files.contains(line.file))
            files[line.file][line.line] = line.total;
    return files;
}

/// The lines with a cost and their neighbours, without the indentation that all of them share.
std::map<std::int64_t, QString> excerptOf(const answers::SourceText& source,
                                          const FileLines& costs) {
    std::map<std::int64_t, QString> excerpt;
    qsizetype indent = std::numeric_limits<qsizetype>::max();
    for (const auto& [number, cost] : costs) {
        const auto centre =
            std::min<std::int64_t>(number, std::ssize(source.lines) + kContextLines + 1);
        for (auto at = std::max<std::int64_t>(1, centre - kContextLines);
             at <= std::min<std::int64_t>(centre + kContextLines, std::ssize(source.lines)); ++at) {
            const auto& text = excerpt[at] = qs(source.lines[at - 1]).replace('\t', "  ");
            if (const auto trimmed = text.trimmed(); !trimmed.isEmpty())
                indent = std::min(indent, text.indexOf(trimmed));
        }
    }
    for (auto& [number, text] : excerpt)
        text = text.mid(std::min(indent, text.size()));
    return excerpt;
}

DetailsRow gapRow(std::int64_t first, std::int64_t last) {
    return {.key = first == last ? QString("⋯ line %1 not shown").arg(first)
                                 : QString("⋯ lines %1 to %2 not shown").arg(first).arg(last)};
}

/// Lines with no recorded file are in the one that the function implies.
DetailsSection lineSection(const std::string& recorded, const query::Frame& function,
                           const FileLines& costs, const query::Cost& whole, std::string_view unit,
                           const std::filesystem::path& folder, std::stop_token stop) {
    const auto file = recorded.empty() ? answers::impliedSourceFile(function) : recorded;
    DetailsSection section{file.empty() ? "Lines" : qs(baseName(file))};
    std::map<std::int64_t, QString> excerpt;
    if (!folder.empty() && !file.empty()) {
        if (const auto source = answers::readSourceOf(function, recorded, folder, stop)) {
            section.title = qs(source->path.native());
            excerpt = excerptOf(*source, costs);
            if (source->ambiguous)
                section.rows.push_back({.value = "Several files have this name, so this may be the "
                                                 "wrong one. Choose a narrower folder.",
                                        .style = DetailsRow::Style::Paragraph,
                                        .isError = true});
        } else {
            section.rows.push_back(
                {.value = qs(source.error().message), .style = DetailsRow::Style::Paragraph});
        }
    }
    const bool hasText = !excerpt.empty();
    for (const auto& [number, cost] : costs)
        excerpt.try_emplace(number);
    auto previous = excerpt.begin()->first - 1;
    for (const auto& [number, text] : excerpt) {
        if (hasText && number - 1 > previous)
            section.rows.push_back(gapRow(previous + 1, number - 1));
        previous = number;
        const auto cost = costs.contains(number) ? costs.at(number) : query::Cost{};
        const auto figure =
            cost.value == 0 ? QString() : qs(formatValue(static_cast<double>(cost.value), unit));
        if (hasText)
            section.rows.push_back({.key = QString("%1 %2").arg(number).arg(text),
                                    .value = figure,
                                    .style = DetailsRow::Style::SourceLine,
                                    .bar = shareOfCost(cost, whole)});
        else
            section.rows.push_back({.key = QString("line %1").arg(number),
                                    .value = figure,
                                    .bar = shareOfCost(cost, whole)});
    }
    return section;
}

/// Each with what went through that call, and a bar for its share of the function's total.
DetailsSection neighbourSection(AppState* state, const query::Dataset& data, const QString& title,
                                std::span<const query::FunctionRow> rows, const query::Cost& whole,
                                std::string_view unit) {
    DetailsSection section{title};
    for (const auto& row : rows) {
        const std::string name(data.frames().label(row.frame));
        section.rows.push_back(
            {.key = listedName(name),
             .value = qs(formatValue(static_cast<double>(row.total.value), unit)),
             .open = [state, name] { state->selectFrame({.name = name}); },
             .bar = shareOfCost(row.total, whole)});
    }
    return section;
}

void addNeighbours(DetailsPage& page, AppState* state, const query::Dataset& data,
                   const query::Neighbours& found, std::string_view unit) {
    const auto& whole = found.function.total;
    page.sections.push_back(
        neighbourSection(state, data, "Called from", found.callers, whole, unit));
    const auto shown = std::min(found.callees.size(), kMostCallees);
    page.sections.push_back(
        neighbourSection(state, data, "Calls", std::span(found.callees).first(shown), whole, unit));
    if (shown < found.callees.size())
        page.sections.back().rows.push_back(
            linkRow("All " + qs(countOf(std::ssize(found.callees), "callee")),
                    [state] { state->actions().trigger(ActionId::FlameSandwich); }));
}

/// The one stack that was clicked, the innermost caller first.
DetailsSection stackSection(AppState* state, const FrameRef& frame) {
    DetailsSection section{"Selected stack"};
    if (frame.path.size() < 2)
        return section;
    const auto path = std::make_shared<const std::vector<std::string>>(frame.path);
    section.rows.push_back(linkRow("Copy stack", [state, path] { copyStack(*state, *path); }));
    for (auto length = path->size(); length-- > 1;)
        section.rows.push_back(
            {.key = listedName((*path)[length - 1]), .open = [state, path, length] {
                 state->selectFrame({(*path)[length - 1], {path->begin(), path->begin() + length}});
             }});
    return section;
}

void addLines(DetailsPage& page, AppState* state, const query::Frame& function,
              const query::FunctionCosts& costs, std::string_view unit,
              const std::filesystem::path& folder, const std::stop_token& stop) {
    const auto files = costliestLines(costs.lines);
    if (files.empty())
        return;
    auto leftOut =
        std::ranges::count_if(costs.lines, [](const auto& line) { return line.line > 0; });
    for (const auto& [name, lines] : files) {
        page.sections.push_back(
            lineSection(name, function, lines, costs.total, unit, folder, stop));
        leftOut -= std::ssize(lines);
    }
    auto& rows = page.sections.back().rows;
    if (leftOut > 0)
        rows.push_back({.key = "⋯ " + qs(countOf(leftOut, "more line")) + " with a cost"});
    if (costs.byTicks)
        rows.push_back({.value = qs(query::kTicksNote), .style = DetailsRow::Style::Paragraph});
    if (folder.empty())
        rows.push_back(linkRow("Show source: choose its folder…",
                               [state] { state->actions().trigger(ActionId::SourceFolder); }));
    else
        rows.push_back(linkRow("Show the whole file", [state] { state->raise(ViewId::Source); }));
}

DetailsSection originSection(const query::Dataset& data, const query::Frame& frame) {
    const auto& dictionary = data.dictionary();
    const auto& function = dictionary[frame.function];
    const std::pair<const char*, data::StringId> facts[] = {
        {"File", function.file},
        {"Symbol", function.systemName == function.name ? data::StringId{} : function.systemName},
        {"Binary", dictionary[frame.mapping].file},
        {"Build id", dictionary[frame.mapping].buildId}};
    DetailsSection section{"Origin"};
    if (frame.kind != query::FrameKind::Unknown)
        section.rows.push_back({.key = "Kind", .value = qs(layout::kindText(frame.kind))});
    for (const auto& [label, text] : facts)
        if (!dictionary[text].empty())
            section.rows.push_back({.key = label, .value = qs(dictionary[text])});
    if (!frame.symbolized)
        section.rows.push_back({.value = "The profile has no symbol for this address.",
                                .style = DetailsRow::Style::Paragraph});
    return section;
}

DetailsRow shareRow(const QString& label, const QString& text, const query::Cost& cost,
                    std::int64_t whole) {
    return {.key = label + " " +
                   qs(formatShare(static_cast<double>(cost.value), static_cast<double>(whole))),
            .value = text,
            .bar = shareOfCost(cost, {whole})};
}

void listSpansOf(AppState& state, const std::string& service, const std::string& operation) {
    auto selection = state.selection();
    selection.span.reset();
    selection.operation = operation;
    std::erase_if(selection.where, [](const auto& old) { return old.key == "service.name"; });
    if (!service.empty())
        selection.where.push_back({.key = "service.name", .value = service});
    state.select(std::move(selection));
    state.selectFrame({});
    state.raise(ViewId::Spans);
}

/// For a box in the flame graph of spans.
Result<DetailsPage> mergedSpansPage(AppState* state, const query::Dataset& data,
                                    const query::Selection& selection, const FrameRef& frame,
                                    const std::stop_token& stop) {
    const auto spans = analysis::spanProfile(data, selection, stop);
    SPANFIRE_TRY(spans);
    const auto& frames = spans->data->frames();
    const auto id = frames.find(frame.name);
    if (!id)
        return DetailsPage{.title = qs(frame.name), .subtitle = "No selected span has this name."};
    const auto samples = query::selectSamples(*spans->data, spans->selection, {}, stop);
    SPANFIRE_TRY(samples);
    const std::string service(frames[*id].file);
    const std::string operation(frames.name(*id).substr(service.empty() ? 0 : service.size() + 2));
    const auto found = query::neighboursOf(samples->tree, frames, *id);
    const auto timeRow = [&](const QString& label, const query::Cost& cost) {
        return shareRow(label, qs(formatDuration(static_cast<double>(cost.value))), cost,
                        samples->whole());
    };
    DetailsPage page{.title = qs(operation), .subtitle = qs(service)};
    page.sections.push_back(
        {.rows = {timeRow("Total", found.function.total), timeRow("Self", found.function.self),
                  linkRow("List these spans", [state, service, operation] {
                      listSpansOf(*state, service, operation);
                  })}});
    addNeighbours(page, state, *spans->data, found, samples->unit());
    page.sections.push_back(stackSection(state, frame));
    return page;
}

} // namespace

double shareOfCost(const query::Cost& part, const query::Cost& whole) {
    return whole.value == 0
               ? 0
               : std::abs(static_cast<double>(part.value) / static_cast<double>(whole.value));
}

Result<DetailsPage> framePage(AppState* state, const query::Dataset& data,
                              const query::Selection& selection, const FrameRef& frame,
                              const std::filesystem::path& sourceFolder, std::stop_token stop) {
    if (analysis::needsSpanProfile(data))
        return mergedSpansPage(state, data, selection, frame, stop);
    DetailsPage page{.title = qs(frame.name)};
    const auto id = data.frames().find(frame.name);
    if (!id)
        return page;
    const auto shared =
        data.sharedSamples().select(selection, /*keepSamples=*/true, /*foldRecursion=*/false, stop);
    SPANFIRE_TRY(shared);
    const auto& samples = *shared;
    const auto costs = query::lineCosts(data, *samples, *id, stop);
    SPANFIRE_TRY(costs);
    const auto costRow = [&](const QString& label, const query::Cost& cost) {
        return shareRow(label, costText(cost, samples->unit()), cost, samples->whole());
    };
    page.sections.push_back(
        {.rows = {costRow("Total", costs->total), costRow("Self", costs->self)}});
    if (data.spans().size() > 0 && costs->total != query::Cost{})
        page.sections[0].rows.push_back(
            linkRow("Spans that ran it", [state] { state->raise(ViewId::Spans); }));
    const auto& function = data.dictionary()[data.frames()[*id].function];
    auto file = std::string(data.dictionary()[function.file]);
    auto line = function.startLine;
    // Its lines may lie in several files, such as those of two builds.
    if (!costs->lines.empty()) {
        const auto hottest =
            std::ranges::max(costs->lines, {}, [](const auto& each) { return each.total.value; });
        file = hottest.file;
        line = hottest.line;
    }
    if (!file.empty())
        page.subtitle = qs(baseName(file)) + (line > 0 ? ":" + QString::number(line) : "");
    addLines(page, state, data.frames()[*id], *costs, samples->unit(), sourceFolder, stop);
    addNeighbours(page, state, data, query::neighboursOf(samples->tree, data.frames(), *id),
                  samples->unit());
    page.sections.push_back(stackSection(state, frame));
    page.sections.push_back(originSection(data, data.frames()[*id]));
    return page;
}

} // namespace spanfire::views
