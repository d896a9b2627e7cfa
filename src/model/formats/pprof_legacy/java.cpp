#include "model/base/text.h"
#include "model/formats/pprof_legacy/address_profile.h"

#include <absl/container/flat_hash_map.h>

namespace spanfire::formats::pprof_legacy {
namespace {

/// "name (File.java:12)", "name (/lib/libjvm.so)", or a state such as "GC".
data::LocationId javaFrame(std::string_view text, data::DictionaryBuilder& builder) {
    const auto open = text.rfind(" (");
    if (open == text.npos || !text.ends_with(')'))
        return builder.frame(text.find("generated stub/JIT") == text.npos ? text : "STUB");
    const auto name = trim(text.substr(0, open));
    const auto place = text.substr(open + 2, text.size() - open - 3);
    const auto colon = place.rfind(':');
    if (const auto line =
            colon == place.npos ? std::nullopt : parseInt<int>(place.substr(colon + 1)))
        return builder.frame(name, place.substr(0, colon), std::max(*line, 0));
    return frameInBinary(builder, name, place);
}

} // namespace

void AddressProfile::finishJava(std::string_view firstLine, Lines& lines, ReadContext& context) {
    absl::flat_hash_map<std::uint64_t, data::LocationId> frames;
    for (std::optional line = firstLine; line; line = lines.next())
        if (const auto word = takeWord(*line); word.starts_with("0x") && parseHex(word))
            frames[*parseHex(word)] = javaFrame(trim(*line), builder);
    bool lacksNames = false;
    for (auto& sample : samples)
        for (const auto number : sample.addresses) {
            const auto found = frames.find(number);
            lacksNames |= found == frames.end();
            sample.named.push_back(found == frames.end() ? builder.frame(kUnknownFrame)
                                                         : found->second);
        }
    if (lacksNames)
        context.warn(
            "a frame is never defined, and is shown as (unknown); the file may be cut short");
    finish(lines, context);
}

} // namespace spanfire::formats::pprof_legacy
