#include "model/formats/pyroscope/jvm_warmup.h"

#include "model/formats/io/building.h"

#include <algorithm>

namespace spanfire::formats::pyroscope {
namespace {

using namespace data;

bool startsWarmup(std::string_view function) {
    constexpr std::string_view kEntryPoints[] = {
        "CompileBroker::compiler_thread_loop", "java.lang.ClassLoader.loadClass",
        "java.lang.ClassLoader.defineClass", "sun.instrument.InstrumentationImpl."};
    return std::ranges::any_of(kEntryPoints, [&](auto each) { return function.starts_with(each); });
}

/// By stack id. A stack's parent comes before it.
std::vector<bool> warmupStacksIn(const Dictionary& dictionary) {
    std::vector<bool> isWarmup(dictionary.count<StackId>());
    for (std::uint32_t at = 1; at < isWarmup.size(); ++at) {
        const auto& node = dictionary[StackId{at}];
        const auto lines = dictionary[dictionary[node.location].lines];
        isWarmup[at] = isWarmup[raw(node.parent)] || std::ranges::any_of(lines, [&](auto& line) {
                           return startsWarmup(dictionary[dictionary[line.function].name]);
                       });
    }
    return isWarmup;
}

/// The JFR reader gives a count, and then the time.
bool countsCpuTime(const Profile& profile, const Dictionary& dictionary) {
    return profile.types.size() == 2 && dictionary[profile.types.back().type] == "cpu";
}

Profile withoutSamples(const Profile& profile) {
    Profile empty{ProfileHeader(profile)};
    empty.samples.values.resize(profile.types.size());
    return empty;
}

void copyRow(const Samples& from, std::size_t row, Profile& to) {
    addRow(to, {from.stack[row], from.attributes[row], from.timeOf(row)},
           {from.values[0][row], from.values[1][row]});
    to.samples.link.resize(to.samples.size());
    to.samples.link.back() = from.link[row];
}

} // namespace

void setWarmupApart(std::vector<Profile>& profiles, DictionaryBuilder& builder) {
    const auto isWarmup = warmupStacksIn(builder.dictionary());
    std::vector<Profile> sorted;
    for (auto& profile : profiles) {
        if (!countsCpuTime(profile, builder.dictionary())) {
            sorted.push_back(std::move(profile));
            continue;
        }
        auto work = withoutSamples(profile);
        work.links = profile.links;
        auto warmup = withoutSamples(profile);
        warmup.types[0].type = builder.intern("warmup_samples");
        warmup.types[1].type = warmup.periodType.type = builder.intern("warmup");
        warmup.defaultType = {};
        const auto& samples = profile.samples;
        for (std::size_t row = 0; row < samples.size(); ++row)
            copyRow(samples, row,
                    samples.link[row] == 0 && isWarmup[raw(samples.stack[row])] ? warmup : work);
        for (auto* part : {&work, &warmup})
            if (part->samples.size() > 0)
                sorted.push_back(std::move(*part));
    }
    profiles = std::move(sorted);
}

} // namespace spanfire::formats::pyroscope
