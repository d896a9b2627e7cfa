#include "model/formats/pyroscope/java_labels.h"

#include "model/formats/io/fields.h"
#include "model/formats/io/refusal.h"

namespace spanfire::formats::pyroscope {
namespace {

/// The limit for one context, since all its labels are visited for each of its events.
constexpr std::size_t kMaxLabels = 256;

/// An entry of a protobuf map whose keys are numbers. Its value is a number or has bytes.
struct MapEntry {
    std::int64_t key = 0;
    std::int64_t number = 0;
    std::string_view bytes;
};

std::vector<MapEntry> mapEntries(std::string_view message, std::uint32_t field) {
    std::vector<MapEntry> entries;
    for (Fields outer(message); outer.next();) {
        if (outer.number() != field)
            continue;
        auto& entry = entries.emplace_back();
        for (Fields f(outer.text()); f.next();)
            if (f.number() == 1)
                entry.key = f.integer();
            else if (f.number() == 2 && f.wireType() == WireType::Bytes)
                entry.bytes = f.text();
            else if (f.number() == 2)
                entry.number = f.integer();
    }
    return entries;
}

} // namespace

jfr::Contexts readJavaLabels(std::string_view bytes) {
    constexpr std::uint32_t kContexts = 1, kStrings = 2, kLabelsOfContext = 1;
    try {
        std::map<std::int64_t, std::string_view> strings;
        for (const auto& entry : mapEntries(bytes, kStrings))
            strings[entry.key] = entry.bytes;
        const auto text = [&](std::int64_t id) {
            if (!strings.contains(id))
                malformed("string {} is used but never defined", id);
            return strings[id];
        };
        jfr::Contexts contexts;
        for (const auto& context : mapEntries(bytes, kContexts)) {
            auto& labels = contexts[context.key];
            for (const auto& label : mapEntries(context.bytes, kLabelsOfContext)) {
                const auto key = text(label.key);
                labels.emplace_back(key, text(label.number));
            }
            if (labels.size() > kMaxLabels)
                refuse(Errc::TooLarge, "a context has more than the limit of {} labels",
                       kMaxLabels);
        }
        return contexts;
    } catch (Refusal& refusal) {
        refusal.error = within("labels", refusal.error);
        throw;
    }
}

} // namespace spanfire::formats::pyroscope
