#include "model/analysis/compare/shared_type.h"

#include "model/base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace spanfire::analysis {
namespace {

using query::TypeEntry;
using Types = std::vector<const TypeEntry*>;

/// The default first.
Result<Types> typesIn(const query::Dataset& data, query::Selection selection,
                      const std::stop_token& stop) {
    Types types;
    selection.focus = selection.ignore = {};
    for (const auto& type : data.types().all()) {
        selection.type = type.selector();
        const auto samples = query::selectSamples(data, selection, {.buildTree = false}, stop);
        if (!samples && samples.error().code == Errc::Cancelled)
            return cancelled();
        if (samples && !samples->groups.empty())
            types.push_back(&type);
    }
    return types;
}

std::string typeNames(const Types& types) {
    std::vector<std::string> names;
    for (const auto* type : types)
        names.push_back(type->type.qualified());
    return fmt::to_string(fmt::join(names, ", "));
}

/// The same type on both sides, or else CPU time under two names.
std::optional<PerSide<const TypeEntry*>> pairOfTypes(const PerSide<Types>& types) {
    if (const auto shared = std::ranges::find_first_of(types[kBase], types[kNext]);
        shared != types[kBase].end())
        return PerSide<const TypeEntry*>{*shared, *shared};
    const auto isCpuTime = [](const TypeEntry* type) { return type->isCpu && type->nsPerUnit > 0; };
    const auto base = std::ranges::find_if(types[kBase], isCpuTime);
    const auto next = std::ranges::find_if(types[kNext], isCpuTime);
    if (base == types[kBase].end() || next == types[kNext].end())
        return std::nullopt;
    return PerSide<const TypeEntry*>{*base, *next};
}

double nsPerValue(const query::Dataset& data, const SideData& side, std::uint32_t profile) {
    const auto& type = *side.samples.type;
    if (const auto unitNs = nanosecondsPer(type.type.unit))
        return static_cast<double>(*unitNs);
    return type.nsPerUnit > 0 ? periodNsOf(data, profile) : 0;
}

void convertToNanoseconds(const query::Dataset& data, SideData& side) {
    for (auto& [profile, weight] : side.weights)
        weight *= nsPerValue(data, side, profile);
    for (auto& group : side.samples.groups) {
        const double factor = nsPerValue(data, side, group.run.profile);
        const auto convert = [factor](query::Cost& cost) {
            cost.value = std::llround(static_cast<double>(cost.value) * factor);
        };
        convert(group.cost);
        for (auto& sample : std::span(side.samples.samples).subspan(group.first, group.count))
            convert(sample.cost);
    }
}

void settleUnit(const query::Dataset& data, ComparableSides& read) {
    std::set<double> factors;
    std::optional<std::uint32_t> example;
    for (const auto& side : read.sides) {
        if (side.samples.type)
            read.type = *side.samples.type;
        for (const auto& [profile, weight] : side.weights) {
            factors.insert(nsPerValue(data, side, profile));
            example = profile;
        }
    }
    read.type.columns = {};
    if (factors.size() < 2)
        return;
    if (factors.contains(0)) {
        read.sameUnit = false;
        read.notes.emplace_back("Only some of the profiles say how often they took a sample, so "
                                "the sides' totals may not be comparable.");
        return;
    }
    for (auto& side : read.sides)
        convertToNanoseconds(data, side);
    const auto clock = data.dictionary()[data.profile(example.value_or(0)).periodType.type];
    read.type.type = {read.type.isCpu ? "cpu" : std::string(clock), "nanoseconds"};
    read.type.nsPerUnit = 1;
    read.notes.emplace_back("The sides were sampled at different rates, or in different units, so "
                            "samples are converted to time.");
}

class SideReader {
public:
    SideReader(const query::Dataset& data, const Sides& sides, std::string_view within,
               std::stop_token stop)
        : data_(data), selections_{sides.base, sides.next},
          labels_{sides.baseLabel, sides.nextLabel}, within_(within), stop_(std::move(stop)) {}

    Result<ComparableSides> run() && {
        SPANFIRE_TRY(readBoth());
        if (lacksSamples(kBase) || lacksSamples(kNext))
            SPANFIRE_TRY(tryOtherTypes());
        for (const auto side : kBothSides)
            if (isEmpty(side))
                return fail(Errc::NotFound, "the {} side, {}, has no samples and no spans{}",
                            side == kBase ? "base" : "new", labels_[side],
                            mayRepeatOther(side) ? " (a span that both files hold counts once)"
                                                 : "");
        settleUnit(data_, read_);
        return std::move(read_);
    }

private:
    Result<void> readBoth() {
        for (const auto side : kBothSides) {
            auto one = readSide(data_, selections_[side], within_, stop_);
            SPANFIRE_TRY(one);
            read_.sides[side] = std::move(*one);
        }
        return {};
    }

    /// A stack filter may rightly leave nothing.
    bool lacksSamples(std::size_t side) const {
        return read_.sides[side].samples.groups.empty() && !read_.sides[side].hasProfiles;
    }

    bool isEmpty(std::size_t side) const {
        return lacksSamples(side) && read_.sides[side].requests.size() == 0;
    }

    /// A span that two files hold is kept once.
    bool mayRepeatOther(std::size_t side) const {
        return read_.sides[side == kBase ? kNext : kBase].requests.size() > 0 &&
               std::ranges::count(selections_[side].where, "source", &query::Matcher::key) > 0;
    }

    Result<void> tryOtherTypes() {
        const bool isChosen = !selections_[kBase].type.empty() || !selections_[kNext].type.empty();
        if (isChosen && !isEmpty(kBase) && !isEmpty(kNext))
            return {};
        PerSide<Types> types;
        for (const auto side : kBothSides) {
            auto found = typesIn(data_, selections_[side], stop_);
            SPANFIRE_TRY(found);
            types[side] = std::move(*found);
        }
        if (types[kBase].empty() || types[kNext].empty())
            return {};
        const auto both = fmt::format("the base side has {}, and the new side has {}",
                                      typeNames(types[kBase]), typeNames(types[kNext]));
        if (isChosen)
            return fail(Errc::NotFound, "a side has no samples of type {}: {}",
                        selections_[kNext].type, both);
        const auto pair = pairOfTypes(types);
        if (!pair && (isEmpty(kBase) || isEmpty(kNext)))
            return fail(Errc::NotFound, "the sides share no sample type: {}", both);
        if (!pair) {
            read_.notes.push_back(fmt::format("The sides share no sample type: {}.", both));
            return {};
        }
        read_.notes.push_back(fmt::format("Compared on what the sides share: {}.", both));
        for (const auto side : kBothSides)
            selections_[side].type = (*pair)[side]->selector();
        return readBoth();
    }

    const query::Dataset& data_;
    PerSide<query::Selection> selections_;
    PerSide<std::string> labels_;
    std::string_view within_;
    std::stop_token stop_;
    ComparableSides read_;
};

} // namespace

Result<ComparableSides> readSides(const query::Dataset& data, const Sides& sides,
                                  std::string_view within, std::stop_token stop) {
    return SideReader(data, sides, within, std::move(stop)).run();
}

} // namespace spanfire::analysis
