#include "model/formats/pprof/scraped_page.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/data/fingerprints.h"
#include "model/formats/io/refusal.h"
#include "model/formats/pprof/go_types.h"
#include "model/formats/pprof/pprof.h"

#include <algorithm>
#include <ranges>

namespace spanfire::formats::pprof {
namespace {

/// A hash of each row's frames and labels. Addresses count only where there are no names, since Go
/// may group the same inlined frames into other locations in the next reading.
std::vector<std::uint64_t> rowKeys(const data::Samples& samples,
                                   const data::Dictionary& dictionary) {
    using data::Fingerprints;
    const Fingerprints fingerprints(dictionary);
    std::vector<std::uint64_t> stacks(dictionary.count<data::StackId>());
    for (std::uint32_t at = 1; at < stacks.size(); ++at) {
        const auto& node = dictionary[data::StackId{at}];
        const auto& location = dictionary[node.location];
        const auto lines = dictionary[location.lines];
        auto key = stacks[raw(node.parent)];
        for (const auto& line : std::views::reverse(lines))
            key = Fingerprints::combine(key, fingerprints.of(line));
        stacks[at] = lines.empty() ? Fingerprints::combine(key, location.address) : key;
    }
    std::vector<std::uint64_t> keys(samples.size());
    for (std::size_t row = 0; row < keys.size(); ++row)
        keys[row] = Fingerprints::combine(stacks[raw(samples.stack[row])],
                                          fingerprints.of(samples.attributes[row]));
    return keys;
}

void dropRowsOfZeros(data::Samples& samples) {
    std::vector<bool> keeps(samples.size());
    for (const auto& column : samples.values)
        for (std::size_t row = 0; row < column.size(); ++row)
            keeps[row] = keeps[row] || column[row] != 0;
    const auto compact = [&](auto& column) {
        std::size_t kept = 0;
        for (std::size_t row = 0; row < column.size(); ++row)
            if (keeps[row])
                column[kept++] = column[row];
        column.resize(kept);
    };
    compact(samples.stack);
    compact(samples.attributes);
    compact(samples.link);
    compact(samples.timeNs);
    std::ranges::for_each(samples.values, compact);
}

std::string binaryNameOf(const data::Profile& profile, const data::Dictionary& dictionary) {
    if (profile.mappings.empty())
        return {};
    return std::string(baseName(dictionary[dictionary[profile.mappings.front()].file]));
}

} // namespace

ScrapedPage::ScrapedPage(std::string name, std::string service, std::string instance)
    : name_(std::move(name)), service_(std::move(service)), instance_(std::move(instance)) {}

bool ScrapedPage::Reading::continues(const Reading& earlier) const {
    // A stray stack that is spelled differently must not make the process's whole life count again.
    constexpr double kMostLost = 0.01;
    if (counts.size() != earlier.counts.size())
        return false;
    for (std::size_t counter = 0; counter < counts.size(); ++counter) {
        double total = 0;
        double lost = 0;
        for (const auto& [key, count] : earlier.counts[counter]) {
            const auto found = counts[counter].find(key);
            const auto now = found == counts[counter].end() ? 0 : found->second;
            total += static_cast<double>(count);
            lost += static_cast<double>(std::max<std::int64_t>(count - now, 0));
        }
        if (lost > kMostLost * total)
            return false;
    }
    return true;
}

void ScrapedPage::takeDifferences(data::Profile& profile, const data::Dictionary& dictionary) {
    std::vector<std::vector<std::int64_t>*> counters;
    for (std::size_t at = 0; at < profile.types.size(); ++at)
        if (auto& type = profile.types[at]; type.temporality == data::Temporality::Cumulative) {
            type.temporality = data::Temporality::Delta;
            counters.push_back(&profile.samples.values[at]);
        }
    if (counters.empty())
        return;

    const auto keys = rowKeys(profile.samples, dictionary);
    auto& reading = latest_.emplace(Reading{profile.timeNs});
    for (const auto* column : counters) {
        auto& counts = reading.counts.emplace_back();
        for (std::size_t row = 0; row < keys.size(); ++row) {
            if ((*column)[row] < 0)
                malformed("a count since the process's start is negative");
            counts[keys[row]] = checkedSum(counts[keys[row]], (*column)[row]);
        }
    }

    // What each key has counted already is taken from its rows in turn.
    auto counted = !stored_ ? reading.counts : stored_->counts;
    if (stored_ && !reading.continues(*stored_))
        counted.assign(counters.size(), {});
    for (std::size_t counter = 0; counter < counters.size(); ++counter)
        for (std::size_t row = 0; row < keys.size(); ++row) {
            auto& left = counted[counter][keys[row]];
            auto& value = (*counters[counter])[row];
            const auto taken = std::min(left, value);
            left -= taken;
            value -= taken;
        }
    dropRowsOfZeros(profile.samples);
    if (stored_ && stored_->timeNs < profile.timeNs) {
        profile.durationNs = profile.timeNs - stored_->timeNs;
        profile.timeNs = stored_->timeNs;
    }
}

Result<data::Batch> ScrapedPage::decode(std::string_view bytes, std::size_t limitBytes) {
    return guarded([&] {
        if (trim(bytes).starts_with('<'))
            refuse(Errc::Unsupported, "the answer is a web page, not a profile");
        data::DictionaryBuilder builder;
        auto profile = decodeEmbedded(bytes, Dialect::Standard, builder, limitBytes);
        if (profile.timeNs <= 0)
            profile.timeNs = nowNs() - std::max<std::int64_t>(profile.durationNs, 0);
        describeGoCounters(profile, name_, false, builder);
        takeDifferences(profile, builder.dictionary());

        const auto service =
            service_.empty() ? binaryNameOf(profile, builder.dictionary()) : service_;
        data::Attribute attributes[] = {
            builder.attribute("service.name", service.empty() ? instance_ : service),
            builder.attribute("service.instance.id", instance_)};
        profile.resource =
            builder.intern(data::Resource{.attributes = builder.attributes(attributes)});

        data::Batch batch{.source = {.format = "pprof"}, .dictionary = builder.dictionary()};
        const bool hasOnlyCounters = std::ranges::all_of(
            profile.types, [](auto& type) { return type.temporality == data::Temporality::Delta; });
        if (profile.samples.size() > 0 || !hasOnlyCounters)
            batch.profiles.push_back(std::move(profile));
        return batch;
    });
}

} // namespace spanfire::formats::pprof
