#include "model/formats/pyroscope/parameters.h"

#include "model/base/percent_encoding.h"
#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/refusal.h"

#include <algorithm>
#include <map>

namespace spanfire::formats::pyroscope {
namespace {

/// Removes the text up to the first separator, and that too.
std::string_view takeUntil(std::string_view& text, char separator) {
    const auto taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

/// In a query, a plus sign stands for a space.
std::string unescaped(std::string_view text) {
    std::string spaced(text);
    std::ranges::replace(spaced, '+', ' ');
    return percentDecoded(spaced);
}

void readName(std::string_view name, Parameters& parameters) {
    auto rest = trim(name);
    const bool unclosed = rest.find('{') != rest.npos && !rest.ends_with('}');
    parameters.application = trim(takeUntil(rest, '{'));
    if (parameters.application.empty())
        malformed("the URL names no application; expected /ingest?name=shop");
    if (unclosed)
        malformed("name is {}; expected shop{{region=eu,tier=web}}", excerpt(name));
    for (rest = rest.substr(0, rest.rfind('}')); !trim(rest).empty();) {
        const auto label = takeUntil(rest, ',');
        auto value = label;
        const auto key = trim(takeUntil(value, '='));
        if (key.empty() || label.find('=') == label.npos)
            malformed("name has the label {}; expected KEY=VALUE", excerpt(label));
        if (!trim(value).empty())
            parameters.labels.emplace_back(key, trim(value));
    }
}

std::int64_t readTime(std::string_view key, std::string_view text, std::int64_t otherwiseNs) {
    if (text.empty())
        return otherwiseNs;
    const auto timeNs = parseTime(text.starts_with("now-") ? text.substr(3) : text, nowNs());
    if (!timeNs || *timeNs < 0)
        malformed("{} is {}; expected Unix time", key, excerpt(text));
    return *timeNs;
}

std::int64_t readRate(std::string_view text) {
    constexpr std::int64_t kDefaultRate = 100;
    const auto rate = text.empty() ? 0 : parseInt<std::int64_t>(text).value_or(-1);
    if (rate < 0 || rate > kSecondNs)
        malformed("sampleRate is {}; expected samples a second, as a whole number", excerpt(text));
    return rate == 0 ? kDefaultRate : rate; // Go's SDK sends 0 where no rate applies.
}

} // namespace

Parameters readParameters(std::string_view query) {
    std::map<std::string, std::string> values;
    while (!query.empty()) {
        auto pair = takeUntil(query, '&');
        const auto key = takeUntil(pair, '=');
        values.try_emplace(unescaped(key), unescaped(pair));
    }
    Parameters parameters{.format = values["format"], .sampleRate = readRate(values["sampleRate"])};
    parameters.warmupApart = values["warmup"] == "apart";
    readName(values["name"], parameters);
    parameters.fromNs =
        readTime("from", values["from"], readTime("until", values["until"], nowNs()));
    parameters.untilNs = readTime("until", values["until"], parameters.fromNs);
    return parameters;
}

} // namespace spanfire::formats::pyroscope
