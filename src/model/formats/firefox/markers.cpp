#include "model/formats/firefox/markers.h"

#include "model/formats/io/refusal.h"
#include "model/formats/io/tagged_spans.h"

namespace spanfire::formats::firefox {
namespace {

/// Numbered as in the files.
enum class Phase : std::uint8_t { Instant, Interval, Start, End };

struct Timing {
    Phase phase = Phase::Instant;
    Json start;
    Json end;
};

std::string_view textOrEmpty(Json value) {
    return value.is(Json::Kind::String) ? value.text() : "";
}

/// Before markers had a phase, they had one time, and their payload told the rest.
Timing timingInPayload(Json time, Json payload) {
    const auto interval = textOrEmpty(payload["interval"]);
    if (interval == "start" || interval == "end")
        return {interval == "start" ? Phase::Start : Phase::End, time, time};
    if (payload["startTime"] && payload["endTime"] &&
        payload["startTime"].real() < payload["endTime"].real())
        return {Phase::Interval, payload["startTime"], payload["endTime"]};
    return {Phase::Instant, time};
}

} // namespace

std::int64_t Clock::at(double milliseconds) const {
    return std::max<std::int64_t>(checkedSum(startNs, checkedScale(milliseconds, 1'000'000)), 1);
}

MarkerReader::MarkerReader(Json meta, Clock clock, timeline::Timeline& timeline,
                           data::DictionaryBuilder& builder)
    : clock_(clock), timeline_(timeline), builder_(builder), categories_(meta, "categories") {
    for (const auto schema : meta["markerSchema"].items())
        for (const auto field : schema[schema["fields"] ? "fields" : "data"].items())
            if (const auto format = textOrEmpty(field["format"]);
                format == "unique-string" || format.ends_with("flow-id"))
                stringFields_.emplace(schema["name"].text(), field["key"].text());
}

data::AttributesId MarkerReader::attributesOf(Json payload, Json category, Strings& strings) {
    std::vector<data::Attribute> attributes;
    const auto type = textOrEmpty(payload["type"]);
    const auto members = payload.members();
    for (auto member = members.begin(); member != members.end(); ++member) {
        const auto key = member.key();
        if (!*member || key == "stack" || key == "cause" || key == "startTime" ||
            key == "endTime" || key == "interval")
            continue;
        const bool isIndex =
            (*member).is(Json::Kind::Integer) && stringFields_.contains({type, key});
        attributes.push_back({builder_.intern(key), isIndex
                                                        ? data::Value::ofString(strings.id(*member))
                                                        : plainValue(builder_, *member)});
    }
    if (const auto name = categories_[static_cast<std::size_t>(category.integer())]["name"];
        category && name && !payload["category"])
        attributes.push_back(builder_.attribute("category", name.text()));
    return builder_.attributes(attributes);
}

void MarkerReader::read(Json markers, Strings& strings, timeline::Thread& thread) {
    const Column names(markers, "name");
    const Column phases(markers, "phase");
    const Column starts(markers, "startTime");
    const Column ends(markers, "endTime");
    const Column times(markers, "time");
    const Column payloads(markers, "data");
    const Column categories(markers, "category");
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto payload = payloads[row];
        if (const auto phase = phases[row].integer(); phase < 0 || phase > raw(Phase::End))
            malformed("marker {} has the unknown phase {}", row, phase);
        const auto [phase, start, end] =
            phases[row] ? Timing{static_cast<Phase>(phases[row].integer()), starts[row], ends[row]}
                        : timingInPayload(times[row], payload);
        const auto name = strings.id(names[row]);
        const auto attributes = attributesOf(payload, categories[row], strings);
        const auto timeNs = clock_.at((phase == Phase::End ? end : start).real());
        if (phase == Phase::Instant) {
            thread.instants.push_back({timeNs, name, attributes});
        } else if (phase == Phase::Interval) {
            // The thread does other work while it waits for these.
            const auto type = textOrEmpty(payload["type"]);
            auto& track =
                type == "Network" || type == "IPC" ? timeline_.addAsyncTrack() : thread.track;
            track.slices.push_back(
                {timeNs, std::max(clock_.at(end.real()), timeNs), name, attributes, thread.number});
        } else {
            thread.track.edges.push_back(
                {timeNs, name, attributes, thread.number, phase == Phase::Start});
        }
    }
}

} // namespace spanfire::formats::firefox
