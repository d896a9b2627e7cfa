#include "cli/source_options.h"
#include "cli/table.h"
#include "core/sources.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/samples/caveats.h"
#include "model/query/selection/empty_reason.h"
#include "model/query/selection/excerpt.h"

#include <ranges>

namespace spanfire::cli {
namespace {

struct TopArguments : SourceOptions {
    query::Rank rank = query::Rank::BySelf;
    std::size_t limit = 20;
};

struct TopAnswer {
    query::SampleSet samples;
    std::vector<query::FunctionRow> rows;
    std::size_t functionCount = 0;
    std::string note;
};

/// The reason, and each way on as the flags that take it.
std::string describeEmpty(const query::EmptyReason& reason) {
    auto text = reason.text;
    for (const auto& offer : reason.offers) {
        if (offer.action == query::Offer::Action::SetupHelp)
            continue;
        text += fmt::format(" {}:", offer.label);
        const auto words = query::toArguments(offer.selection);
        for (const auto& word : words)
            text += " " + shellWord(word);
        text += words.empty() ? " no selection flags." : ".";
    }
    return text;
}

Result<TopAnswer> askTop(const query::Dataset& data, const TopArguments& arguments) {
    auto samples = query::selectSamples(data, arguments.selection, {.functions = arguments.rank});
    SPANFIRE_TRY(samples);
    TopAnswer top{std::move(*samples)};
    top.rows = std::move(top.samples.functions);
    top.functionCount = top.rows.size();
    if (arguments.limit != 0 && arguments.limit < top.rows.size())
        top.rows.resize(arguments.limit);
    if (top.samples.groups.empty()) {
        const auto reason = query::whyEmpty(data, arguments.selection);
        SPANFIRE_TRY(reason);
        top.note = describeEmpty(*reason);
    } else if (top.rows.empty() && top.samples.kind == query::Kind::Cumulative) {
        top.note = "Nothing changed between the first reading and the last.";
    }
    const auto caveats = query::caveatsOn(data, arguments.selection, top.samples);
    SPANFIRE_TRY(caveats);
    for (const auto& caveat : std::views::reverse(*caveats))
        top.note = fmt::format("{}{}{}", caveat.text, top.note.empty() ? "" : ". ", top.note);
    return top;
}

void printTopJson(const query::Dataset& data, const TopAnswer& top) {
    const auto& samples = top.samples;
    JsonWriter json;
    json.beginObject();
    if (samples.type)
        json.field("type", samples.type->type.name).field("unit", samples.unit());
    else
        json.field("type", nullptr).field("unit", nullptr);
    json.field("total", samples.total().value)
        .field("samples", samples.total().samples)
        .field("base_total", samples.diffBase != 0 ? std::optional(samples.diffBase) : std::nullopt)
        .field("kind", nameOf(samples.kind))
        .fieldOrNull("combination", samples.combination);
    json.key("functions").beginArray();
    for (const auto& row : top.rows)
        json.beginObject()
            .field("name", data.frames().name(row.frame))
            .fieldOrNull("file", data.frames()[row.frame].file)
            .field("self", row.self.value)
            .field("total", row.total.value)
            .endObject();
    printJson(json.endArray().fieldOrNull("note", top.note).endObject());
}

void printTop(const query::Dataset& data, const TopAnswer& top) {
    const auto& samples = top.samples;
    const auto whole = static_cast<double>(samples.whole());
    if (!samples.groups.empty())
        printLine(
            fmt::format("{}: {} in {} ({})", samples.type->type.name,
                        formatValue(static_cast<double>(samples.total().value), samples.unit()),
                        countOf(samples.total().samples, "sample"), samples.combination));
    if (samples.diffBase != 0)
        printLine("A saved diff: shares are of its base, " + formatValue(whole, samples.unit()));
    if (!top.note.empty())
        printLine(top.note);
    if (top.rows.empty())
        return;
    constexpr auto kRight = Table::Align::Right;
    Table table({{"SELF", kRight}, {"%", kRight}, {"TOTAL", kRight}, {"%", kRight}, {"FUNCTION"}});
    for (const auto& row : top.rows) {
        const auto self = static_cast<double>(row.self.value);
        const auto total = static_cast<double>(row.total.value);
        table.add({formatValue(self, samples.unit()), formatShare(self, whole),
                   formatValue(total, samples.unit()), formatShare(total, whole),
                   std::string(data.frames().label(row.frame))});
    }
    printLine();
    table.print();
    printLeftOut(top.functionCount - top.rows.size(), "function");
}

/// False if it takes more than samples, and the span's own trace; reading everything then reports
/// any fault.
bool printFromExcerpt(const TopArguments& arguments) {
    const auto& selection = arguments.selection;
    if (!query::suitsExcerpt(selection) || !core::readsInPlace(arguments.sources, arguments.import))
        return false;
    const auto excerpt = store::Workspace::open(arguments.sources[0], store::Access::Read)
                             .and_then([&](const auto& opened) {
                                 return opened->excerpt(selection.span.value_or(SpanId{}),
                                                        selection.trace.value_or(TraceId{}));
                             });
    if (!excerpt)
        return false;
    const query::Dataset data(*excerpt);
    data.warm();
    const auto top = askTop(data, arguments);
    if (!top || !query::standsForWhole(data, selection, top->samples))
        return false;
    (arguments.json ? printTopJson : printTop)(data, *top);
    return true;
}

Run defineTop(Flags& flags) {
    const auto arguments = std::make_shared<TopArguments>();
    const auto setRank = [&rank = arguments->rank](std::string_view text) -> Result<void> {
        if (text != "self" && text != "total")
            return fail(Errc::Usage, "'{}' is not self or total", text);
        rank = text == "self" ? query::Rank::BySelf : query::Rank::ByTotal;
        return {};
    };
    arguments->declare(flags);
    flags.parsed("--by", "self|total", setRank, "What to rank by; self by default");
    flags.number("--limit", arguments->limit, "How many functions; 20 by default, 0 for all");
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        if (printFromExcerpt(*arguments))
            return kDone;
        return arguments->answer([&](const query::Dataset& data) {
            return askTop(data, *arguments).map([&](const TopAnswer& top) {
                (arguments->json ? printTopJson : printTop)(data, top);
                return kDone;
            });
        });
    };
}

const Command kTop(40, "top", "List the costliest functions", defineTop);

} // namespace
} // namespace spanfire::cli
