#include "model/formats/jfr/overlap.h"

#include "model/formats/io/building.h"

#include <algorithm>

namespace spanfire::formats::jfr {
namespace {

/// How far apart two chunks for the same time may lie in a file. An upload has two or three.
constexpr std::size_t kMaxChunksApart = 32;

data::Profile withoutRows(const data::Profile& profile) {
    data::Profile empty;
    static_cast<data::ProfileHeader&>(empty) = profile;
    empty.links = profile.links;
    empty.samples.values.resize(profile.types.size());
    return empty;
}

void copyRow(const data::Samples& from, std::size_t row, data::Profile& to) {
    addRow(to, {from.stack[row], from.attributes[row], from.timeOf(row)},
           {from.values.front()[row], from.values.back()[row]});
    to.samples.link.back() = from.link[row];
}

void prefixTypes(data::Profile& profile, data::DictionaryBuilder& builder) {
    for (auto& type : profile.types)
        type.type = builder.intern(fmt::format("jdk_{}", builder.dictionary()[type.type]));
    if (profile.period > 0)
        profile.periodType.type = profile.types.back().type;
}

} // namespace

void OverlappingChunks::add(Recorder recorder, data::Batch batch) {
    if (recorder == Recorder::Jdk) {
        waiting_.push_back(std::move(batch));
        if (waiting_.size() > kMaxChunksApart)
            emitOldest();
        return;
    }
    for (const auto& profile : batch.profiles) {
        auto& ranges = covered_[std::string(batch.dictionary[profile.types[0].type])];
        ranges.push_back({profile.timeNs, checkedSum(profile.timeNs, profile.durationNs)});
        if (ranges.size() > kMaxChunksApart)
            ranges.pop_front();
    }
    context_.emit("jfr", std::move(batch));
}

void OverlappingChunks::flush() {
    while (!waiting_.empty())
        emitOldest();
}

void OverlappingChunks::emitOldest() {
    auto batch = std::move(waiting_.front());
    waiting_.pop_front();
    data::DictionaryBuilder builder(batch.dictionary);
    std::vector<data::Profile> setAside;
    for (auto& profile : batch.profiles) {
        const auto ranges = covered_.find(std::string(batch.dictionary[profile.types[0].type]));
        if (ranges == covered_.end())
            continue;
        auto alone = withoutRows(profile);
        auto doubled = withoutRows(profile);
        for (std::size_t row = 0; row < profile.samples.size(); ++row) {
            const bool isCovered = std::ranges::any_of(ranges->second, [&](const auto& range) {
                return range.contains(profile.samples.timeOf(row));
            });
            copyRow(profile.samples, row, isCovered ? doubled : alone);
        }
        if (doubled.samples.size() == 0)
            continue;
        prefixTypes(doubled, builder);
        addWarning(batch, fmt::format("the JDK and a profiler both recorded {} at the same time; "
                                      "the JDK's samples of that time are the type {}",
                                      batch.dictionary[profile.types.back().type],
                                      builder.dictionary()[doubled.types.back().type]));
        profile = std::move(alone);
        setAside.push_back(std::move(doubled));
    }
    std::erase_if(batch.profiles, [](const auto& each) { return each.samples.size() == 0; });
    std::ranges::move(setAside, std::back_inserter(batch.profiles));
    batch.dictionary = builder.dictionary();
    context_.emit("jfr", std::move(batch));
}

} // namespace spanfire::formats::jfr
