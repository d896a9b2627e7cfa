#include "model/coverage/records.h"

#include "model/base/text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

namespace spanfire::coverage {
namespace {

/// By `Kind`.
constexpr std::array<std::string_view, 10> kKindNames{
    "began",        "finished", "searched", "traces",        "traces-so-far",
    "first-traces", "requests", "profiles", "span-profiles", "loss"};

std::vector<std::string> wordsOf(const std::string& text) {
    return absl::StrSplit(text, ' ', absl::SkipEmpty());
}

std::optional<Record> parseRecord(const std::string& text) {
    const std::vector<std::string> fields = absl::StrSplit(text, '\t');
    const auto* kind = std::ranges::find(kKindNames, fields[0]);
    if (fields.size() != 10 || kind == kKindNames.end())
        return std::nullopt;
    Record record{.kind = static_cast<Kind>(kind - kKindNames.begin())};
    bool isSound = true;
    const auto take = [&](auto& target, const auto& parsed) {
        isSound = isSound && parsed;
        if (parsed)
            target = *parsed;
    };
    auto field = fields.begin();
    for (auto* target : {&record.backend, &record.service, &record.subject, &record.filter})
        isSound &= absl::CUnescape(*++field, target);
    for (auto* target : {&record.time.fromNs, &record.time.toNs, &record.count}) {
        take(*target, parseInt<std::int64_t>(*++field));
        isSound &= *target >= 0;
    }
    for (const auto& word : wordsOf(*++field)) {
        const auto at = word.find('@');
        auto& trace = record.traces.emplace_back();
        take(trace.id, traceIdFromHex(word.substr(0, at)));
        take(trace.startNs, parseInt<std::int64_t>(word.substr(at + 1)));
    }
    for (const auto& word : wordsOf(*++field))
        take(record.spans.emplace_back(), spanIdFromHex(word));
    return isSound ? std::optional(std::move(record)) : std::nullopt;
}

} // namespace

std::string toText(const Record& record) {
    std::string text(kKindNames[raw(record.kind)]);
    for (const auto* field : {&record.backend, &record.service, &record.subject, &record.filter})
        text.append("\t").append(absl::CEscape(*field));
    text += fmt::format("\t{}\t{}\t{}\t", record.time.fromNs, record.time.toNs, record.count);
    for (const auto& trace : record.traces)
        text += fmt::format("{}@{} ", toHex(trace.id), trace.startNs);
    text += '\t';
    for (const auto span : record.spans)
        text.append(toHex(span)).append(" ");
    return text;
}

Result<std::vector<Record>> parseRecords(std::span<const std::string> texts) {
    std::vector<Record> records;
    records.reserve(texts.size());
    for (const auto& text : texts) {
        auto record = parseRecord(text);
        if (!record)
            return fail(Errc::Unsupported,
                        "this release cannot read the workspace's record of what was pulled, so it "
                        "cannot tell what is missing; use a later release");
        records.push_back(*std::move(record));
    }
    return records;
}

} // namespace spanfire::coverage
