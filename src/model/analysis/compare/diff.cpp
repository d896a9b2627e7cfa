#include "model/analysis/compare/diff.h"

#include "model/analysis/compare/cause.h"
#include "model/analysis/compare/operation_diff.h"
#include "model/analysis/compare/side_data.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spanfire::analysis {
namespace {

using query::Node;
using query::SpanIndex;

/// Gives both sides' samples nodes of one tree.
query::CallTreeBuilder mergeTrees(PerSide<SideData>& sides) {
    query::CallTreeBuilder merged;
    merged.reserve(sides[kBase].samples.tree.size() + sides[kNext].samples.tree.size());
    for (auto& side : sides) {
        const auto tree = std::exchange(side.samples.tree, {});
        std::vector<Node> nodeOf(tree.size());
        for (Node node = 1; node < tree.size(); ++node)
            nodeOf[node] = merged.child(nodeOf[tree.parent[node]], tree.frame[node]);
        for (auto& sample : side.samples.samples)
            sample.node = nodeOf[sample.node];
    }
    return merged;
}

/// One side's linked samples, by request and within that by span.
struct LinkedSamples {
    RequestSamples byRequest;
    std::vector<SpanIndex> spanOf; ///< For each sample.
    std::vector<StackSample> unlinked;
    query::Cost total;
};

LinkedSamples linkSamples(const query::Dataset& data, const SideData& side, bool keepUnlinked) {
    const auto& tree = data.spans();
    std::vector<std::pair<std::uint32_t, const query::SampleGroup*>> groups;
    LinkedSamples linked;
    for (const auto& group : side.samples.groups) {
        if (group.span != query::kNoSpan)
            groups.emplace_back(tree.position(group.span), &group);
        else if (keepUnlinked)
            side.append(data, group, linked.unlinked);
    }
    std::ranges::sort(groups);
    auto& samples = linked.byRequest.samples;
    samples.reserve(side.samples.samples.size());
    linked.spanOf.reserve(side.samples.samples.size());
    auto next = groups.begin();
    for (std::uint32_t request = 0; request < side.profiled.size(); ++request) {
        for (const auto span : side.profiled.spansOf(request)) {
            for (; next != groups.end() && next->first <= tree.position(span); ++next)
                if (next->second->span == span) {
                    side.append(data, *next->second, samples);
                    linked.total += next->second->cost;
                }
            linked.spanOf.resize(samples.size(), span);
        }
        linked.byRequest.bounds.push_back(samples.size());
    }
    return linked;
}

/// Works out one diff. The steps share much, and run once each in the order of `run`.
class Differ {
public:
    Differ(const query::Dataset& data, PerSide<SideData> sides, DiffOptions options,
           std::stop_token stop)
        : data_(data), sides_(std::move(sides)), options_(std::move(options)),
          stop_(std::move(stop)) {}

    Result<Diff> run(const Sides& sides) && {
        diff_.sides = sides;
        describeType();
        SPANFIRE_TRY(chooseBasis());
        builder_ = mergeTrees(sides_);
        const PerSide<const Requests*> requests{&requestsOf(kBase), &requestsOf(kNext)};
        const OperationIndex operations(data_, requests);
        const Mix mix({requests[kBase]->kinds(), requests[kNext]->kinds()});
        diff_.operations = operations.rows();
        diff_.reweighed = mix.reweighed();
        if (diff_.byRequest)
            SPANFIRE_TRY(compareByRequest(operations, mix));
        else
            compareByCount();
        if (mix.count(kBase) > 0 && mix.count(kNext) > 0) {
            const auto times = compareTimes(data_.spans(), operations, requests, mix,
                                            kTimesShare * options_.alpha, stop_);
            SPANFIRE_TRY(times);
            diff_.latencyNs = times->back();
            for (std::size_t at = 0; at < operations.size(); ++at)
                diff_.operations[at].selfTimeNs = (*times)[at];
        }
        diff_.tree = std::move(builder_).finish();
        conclude(operations, mix);
        return std::move(diff_);
    }

private:
    const Requests& requestsOf(std::size_t side) const {
        return diff_.byRequest ? sides_[side].profiled : sides_[side].requests;
    }
    bool onBothSides(const auto& holds) const { return std::ranges::all_of(sides_, holds); }

    void describeType() {
        for (const auto& side : sides_) {
            diff_.approximate = diff_.approximate || side.samples.approximate;
            for (const auto& caveat : side.caveats)
                if (std::ranges::count(diff_.caveats, caveat.text) == 0)
                    diff_.caveats.push_back(caveat.text);
            if (side.samples.type)
                diff_.type = *side.samples.type;
            if (!side.samples.groups.empty())
                diff_.kind = side.samples.kind;
        }
        diff_.type.columns = {};
    }

    Result<void> chooseBasis() {
        const auto isLinked = [](const SideData& side) {
            return side.samples.groups.empty() ||
                   std::ranges::any_of(side.samples.groups, [](const auto& each) {
                       return each.span != query::kNoSpan;
                   });
        };
        const bool linked = onBothSides([](auto& side) { return side.profiled.count() > 0; }) &&
                            onBothSides(isLinked) && !diff_.approximate &&
                            diff_.kind != query::Kind::Snapshot;
        const bool timed = onBothSides([](auto& side) { return side.seconds > 0; });
        const bool traced = onBothSides([](auto& side) { return side.requests.count() > 0; });
        const auto& next = diff_.sides.next;
        const bool filtered = !next.focus.empty() || !next.ignore.empty();
        const auto empty = std::ranges::count_if(
            sides_, [](const SideData& side) { return side.samples.groups.empty(); });
        sampled_ = empty == 0 || (empty == 1 && (linked || filtered));

        const bool perRequest = linked || (traced && (!sampled_ || diff_.approximate));
        if (diff_.sides.scaling.basis)
            options_.basis = diff_.sides.scaling.basis;
        diff_.basis = options_.basis.value_or(perRequest ? Basis::Request
                                              : timed    ? Basis::Second
                                                         : Basis::Total);
        diff_.byRequest = linked && diff_.basis == Basis::Request;
        diff_.unlinkedBasis = timed ? Basis::Second : Basis::Request;
        if (diff_.basis == Basis::Request && !traced)
            return fail(Errc::Usage, "cannot compare per request: a side has no request spans");
        if (diff_.basis == Basis::Second && !timed)
            return fail(Errc::Usage,
                        "cannot compare per second: a side's profiles have no duration");
        for (const auto side : kBothSides)
            diff_.summary[side] = {.requests = diff_.basis == Basis::Request && !diff_.byRequest
                                                   ? sides_[side].requestsInProfiles
                                                   : requestsOf(side).count(),
                                   .seconds = sides_[side].seconds};
        return {};
    }

    PerSide<double> exposure(Basis basis) const {
        const auto& [base, next] = diff_.summary;
        if (basis == Basis::Request)
            return {static_cast<double>(base.requests), static_cast<double>(next.requests)};
        return basis == Basis::Second ? PerSide<double>{base.seconds, next.seconds}
                                      : PerSide<double>{1, 1};
    }

    Result<void> compareByRequest(const OperationIndex& operations, const Mix& mix) {
        PerSide<std::vector<StackSample>> unlinked;
        for (const auto side : kBothSides) {
            auto linked = linkSamples(data_, sides_[side], options_.within.empty());
            sides_[side].samples = {}; // Much of a diff's memory, and copied by now.
            diff_.summary[side].total = linked.total;
            diff_.summary[side].unprofiledRequests =
                sides_[side].requests.count() - sides_[side].profiled.count();
            linked_[side] = std::move(linked.byRequest);
            spanOf_[side] = std::move(linked.spanOf);
            unlinked[side] = std::move(linked.unlinked);
        }
        if (!unlinked[kBase].empty() || !unlinked[kNext].empty())
            diff_.unlinked = compareCounts(unlinked, exposure(diff_.unlinkedBasis),
                                           kUnlinkedShare * options_.alpha);
        for (const auto& sample : linked_[kNext].samples)
            builder_.add(sample.node, sample.cost);
        auto stacks =
            diffRequests(builder_.tree(), linked_, mix, kFunctionsShare * options_.alpha, stop_);
        SPANFIRE_TRY(stacks);
        diff_.stacks = std::move(*stacks);

        const auto ownCosts = [&](std::size_t side, std::uint32_t request, Tally& tally) {
            const auto& [samples, bounds] = linked_[side];
            for (auto at = bounds[request]; at < bounds[request + 1]; ++at)
                tally.add(operations.of(spanOf_[side][at]),
                          static_cast<double>(samples[at].cost.value));
        };
        const auto costs = compareMeans(mix, operations.size(), ownCosts,
                                        kOperationCostsShare * options_.alpha, stop_);
        SPANFIRE_TRY(costs);
        for (std::size_t at = 0; at < operations.size(); ++at)
            diff_.operations[at].cost = (*costs)[at];
        return {};
    }

    void compareByCount() {
        PerSide<std::vector<StackSample>> samples;
        for (const auto side : kBothSides)
            for (const auto& group : sides_[side].samples.groups) {
                sides_[side].append(data_, group, samples[side]);
                diff_.summary[side].total += group.cost;
            }
        for (const auto& sample : samples[kNext])
            builder_.add(sample.node, sample.cost);
        diff_.stacks = diffCounts(builder_.tree(), samples, exposure(diff_.basis),
                                  kFunctionsShare * options_.alpha);
        // A side without samples has an unknown cost, not a cost of zero, so nothing is tested.
        for (auto& function : diff_.stacks.functions)
            function.tested = sampled_;
    }

    void conclude(const OperationIndex& operations, const Mix& mix) {
        diff_.total = diff_.stacks.total();
        judge();
        if (const auto site = findCause(diff_.tree, diff_.stacks))
            nameCause(*site, operations, mix);
        listFunctions();
        rankOperations();
        diff_.attributes = query::attributeChanges(data_.dictionary(), sides_[kBase].resources,
                                                   sides_[kNext].resources);
        if (options_.traits && diff_.latencyNs)
            findTraits();
    }

    void listFunctions() {
        const auto& changes = diff_.stacks.functions;
        for (std::uint32_t frame = 1; frame < changes.size(); ++frame)
            if (changes[frame].base != 0 || changes[frame].next != 0)
                diff_.functions.push_back({query::FrameId{frame}, changes[frame]});
        const auto& frames = data_.frames();
        // All callers of the cause grew as much as it did, and would push it off a short list.
        const auto cause = diff_.cause ? frames.find(diff_.cause->label) : std::nullopt;
        std::ranges::sort(diff_.functions, {}, [&](const FunctionChange& each) {
            return std::tuple(each.frame != cause, !each.cost.significant(),
                              -std::abs(each.cost.change), each.cost.base,
                              frames.label(each.frame));
        });
    }

    void judge() {
        const auto anyThatMatters = [&](bool (Change::*moved)() const) {
            return std::ranges::any_of(diff_.stacks.functions, [&](const Change& each) {
                return (each.*moved)() && each.matters(diff_.stacks.floor());
            });
        };
        diff_.verdict = !sampled_                            ? Verdict::NoSamples
                        : !diff_.total.tested                ? Verdict::TooFewRequests
                        : anyThatMatters(&Change::increased) ? Verdict::Increase
                        : anyThatMatters(&Change::decreased) ? Verdict::Decrease
                                                             : Verdict::NoChange;
    }

    void nameCause(const CauseSite& site, const OperationIndex& operations, const Mix& mix) {
        const auto& frames = data_.frames();
        const auto frame = diff_.tree.frame[site.node];
        auto& cause = diff_.cause.emplace(Cause{.function = std::string(frames.name(frame)),
                                                .file = std::string(frames[frame].file),
                                                .label = std::string(frames.label(frame)),
                                                .change = site.change,
                                                .cost = diff_.stacks.of(frame),
                                                .offset = site.offset});
        for (const auto caller : query::pathTo(diff_.tree, site.node))
            cause.path.emplace_back(frames.name(caller));
        if (site.spentIn != frame)
            cause.spentIn = frames.name(site.spentIn);
        if (!diff_.byRequest)
            return;
        const auto under = nodesUnder(diff_.tree, frame);
        std::vector<double> gain(operations.size());
        for (const auto side : kBothSides) {
            const auto& [samples, bounds] = linked_[side];
            for (std::uint32_t request = 0; request + 1 < bounds.size(); ++request)
                for (auto at = bounds[request]; at < bounds[request + 1]; ++at)
                    if (under[samples[at].node])
                        gain[operations.of(spanOf_[side][at])] +=
                            (side == kNext ? 1 : -1) * mix.weight(side, request) *
                            static_cast<double>(samples[at].cost.value);
        }
        const auto& holder = operations.rows()[std::ranges::max_element(gain) - gain.begin()];
        cause.service = holder.service;
        cause.operation = holder.name;
    }

    /// Ranks by self time or by cost, whichever changed more. A cost that is not a time is
    /// converted as the same share of the latency.
    void rankOperations() {
        if (!diff_.latencyNs) {
            diff_.operations.clear();
            return;
        }
        double nsPerUnit = diff_.type.nsPerUnit;
        if (nsPerUnit == 0 && diff_.total.base > 0)
            nsPerUnit = diff_.latencyNs->base / diff_.total.base;
        std::ranges::sort(diff_.operations, {}, [&](const OperationChange& each) {
            const double costNs = each.cost.significant() ? each.cost.change * nsPerUnit : 0;
            const double timeNs = each.selfTimeNs.change;
            const bool grew = each.cost.increased() || each.selfTimeNs.increased();
            return std::tuple(!grew, std::abs(costNs) > std::abs(timeNs) ? -costNs : -timeNs,
                              std::string_view(each.service), std::string_view(each.name));
        });
    }

    void findTraits() {
        TraitTable table(data_);
        std::vector<TraitTable::Group> groups;
        for (const auto side : kBothSides)
            for (std::uint32_t request = 0; request < requestsOf(side).size(); ++request) {
                table.add(requestsOf(side).root(request), requestsOf(side).spansOf(request));
                groups.push_back(side == kBase ? TraitTable::Group::Base : TraitTable::Group::Next);
            }
        table.finish();
        diff_.traits = table.distinguish(groups, options_.alpha);
    }

    const query::Dataset& data_;
    PerSide<SideData> sides_;
    DiffOptions options_;
    std::stop_token stop_;
    Diff diff_;
    bool sampled_ = false;
    query::CallTreeBuilder builder_;
    PerSide<RequestSamples> linked_;
    PerSide<std::vector<SpanIndex>> spanOf_;
};

} // namespace

std::string_view nameOf(Verdict verdict) {
    constexpr std::string_view kNames[] = {"increase", "decrease", "no_change", "too_few_requests",
                                           "no_samples"};
    return kNames[raw(verdict)];
}

bool Diff::regressed() const {
    if (verdict != Verdict::NoSamples)
        return verdict == Verdict::Increase;
    return latencyNs && latencyNs->increased() && latencyNs->matters(kFloor * latencyNs->base);
}

int Diff::trendOf(Node node) const {
    const auto& function = stacks.of(tree.frame[node]);
    const auto& call = stacks.nodes[node];
    const bool takesPart = std::abs(call.change()) > 2 * std::sqrt(call.noise) ||
                           std::abs(call.change()) > std::abs(function.change) / 2;
    if (!function.significant() || !takesPart || call.change() * function.change <= 0)
        return 0;
    return function.change > 0 ? 1 : -1;
}

Result<Diff> diff(const query::Dataset& data, const Sides& sides, const DiffOptions& options,
                  std::stop_token stop) {
    PerSide<SideData> read;
    for (const auto side : kBothSides) {
        const auto& selection = side == kBase ? sides.base : sides.next;
        auto one = readSide(data, selection, options.within, stop);
        SPANFIRE_TRY(one);
        if (one->samples.groups.empty() && one->requests.size() == 0 && selection.focus.empty() &&
            selection.ignore.empty())
            return fail(Errc::NotFound, "the {} side, {}, has no samples and no spans",
                        side == kBase ? "base" : "new",
                        side == kBase ? sides.baseLabel : sides.nextLabel);
        read[side] = std::move(*one);
    }
    return Differ(data, std::move(read), options, stop).run(sides);
}

} // namespace spanfire::analysis
