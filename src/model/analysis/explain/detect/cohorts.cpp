#include "model/analysis/explain/detect/cohorts.h"

#include "model/data/attributes.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// A cohort must hold this share of what was added.
constexpr double kLeastHeldShare = 0.8;
/// A cohort that a search of its own found needs less.
constexpr double kLeastSearchedShare = 0.3;
/// A value has become common if its share of the requests rose by this much.
constexpr double kLeastShareShift = 0.2;
constexpr double kCohortAlpha = 0.001;
/// A request has the attributes of its callers too, up to this many spans above it.
constexpr int kMostAncestors = 16;

struct Holders {
    PerSide<Proportion> affected;
    double added = 0;
    std::size_t lastPoint = 0; ///< Counts from 1.
};

/// Counts, for every value of every attribute, how many of its requests were affected.
class CohortTally {
public:
    explicit CohortTally(const Measurements& measured)
        : latency_(measured.latency), traits_(measured) {}

    void add(const Shift& shift) {
        const double cut = affectedFrom(shift.step);
        const double usual = quantileOf(shift.step.sides[kBase], 0.5);
        for (const auto side : kBothSides)
            for (const auto& point : shift.step.sides[side]) {
                side_ = side;
                added_ = point.value > cut ? point.value - std::min(usual, cut) : 0;
                ++point_;
                count(all_);
                // On the way to a service, it is the callee's pod that matters.
                for (const auto& trait : traits_.of(
                         shift.hop != kNone ? point.span : latency_.requests[point.request].span))
                    count(byValue_[trait]);
            }
    }

    std::optional<Cohort> best() const {
        std::optional<Cohort> found;
        std::pair<double, std::pair<std::ptrdiff_t, std::string>> bestOrder;
        for (const auto& [trait, holders] : byValue_) {
            auto judged = judge(holders, trait.isOfProcess);
            if (!judged)
                continue;
            auto& [cohort, logP] = *judged;
            cohort.matcher = traits_.matcherOf(trait);
            const std::pair order(logP, orderOf(cohort.matcher));
            if (!found || order < bestOrder) {
                found = std::move(cohort);
                bestOrder = order;
            }
        }
        return found;
    }

private:
    void count(Holders& holders) const {
        if (std::exchange(holders.lastPoint, point_) == point_)
            return;
        holders.affected[side_].hits += added_ > 0 ? 1 : 0;
        ++holders.affected[side_].of;
        holders.added += side_ == kNext ? added_ : 0;
    }

    /// The cohort without its matcher, and the logarithm of its p-value.
    std::optional<std::pair<Cohort, double>> judge(const Holders& holders, bool isOfProcess) const {
        if (holders.added < kLeastHeldShare * all_.added || holders.added == 0)
            return std::nullopt;
        const auto& [base, next] = holders.affected;
        const auto shareOn = [&](std::size_t side) {
            return Proportion{holders.affected[side].of, all_.affected[side].of}.share();
        };
        Cohort cohort{.isOfProcess = isOfProcess,
                      .share = {shareOn(kBase), shareOn(kNext)},
                      .heldShare = holders.added / all_.added};
        cohort.becameCommon = !isOfProcess && base.of > 0 && base.share() >= next.share() / 2 &&
                              cohort.share[kNext] - cohort.share[kBase] >= kLeastShareShift;
        Proportion with = next;
        Proportion all = all_.affected[kNext];
        if (cohort.becameCommon) {
            with = {with.hits + base.hits, with.of + base.of};
            all = {all.hits + all_.affected[kBase].hits, all.of + all_.affected[kBase].of};
        } else if (cohort.share[kNext] > kMostCohortShare) {
            return std::nullopt;
        }
        const Proportion without{all.hits - with.hits, all.of - with.of};
        const double logP = logFisher(with, without);
        if (with.share() <= without.share() || logP > std::log(kCohortAlpha))
            return std::nullopt;
        return std::pair(cohort, logP);
    }

    const LatencyParts& latency_;
    RequestTraits traits_;
    absl::flat_hash_map<RequestTrait, Holders> byValue_;
    Holders all_;

    // The point under way.
    std::size_t point_ = 0;
    std::size_t side_ = kBase;
    double added_ = 0;
};

} // namespace

void RequestTraits::add(data::AttributesId attributes, bool isOfProcess) {
    const auto& dictionary = measured_->scope.data.dictionary();
    for (const auto& [key, value, unit] : dictionary[attributes]) {
        auto& skipped = skipped_[raw(key)];
        if (!skipped)
            skipped = describesTheWork(dictionary[key]);
        if (!*skipped && value.items == data::AttributesId{})
            traits_.push_back({key, value.kind, value.text, value.number, isOfProcess});
    }
}

const std::vector<RequestTrait>& RequestTraits::of(query::SpanIndex request) {
    const auto& [scope, latency, costs] = *measured_;
    const auto& tree = scope.data.spans();
    traits_.clear();
    add(scope.data.dictionary()[tree[request].resource].attributes, true);
    if (const auto served = latency.requestOfSpan[raw(request)]; served != kNone)
        for (const auto& time : latency.timesOf(latency.requests[served]))
            if (time.span != request)
                add(tree[time.span].attributes);
    auto span = request;
    for (int up = 0; up < kMostAncestors && span != query::kNoSpan; ++up, span = tree.parent(span))
        add(tree[span].attributes);
    return traits_;
}

query::Matcher RequestTraits::matcherOf(const RequestTrait& trait) const {
    const auto& dictionary = measured_->scope.data.dictionary();
    return {std::string(dictionary[trait.key]),
            {},
            data::valueText(dictionary, {trait.kind, trait.text, {}, trait.number})};
}

std::pair<std::ptrdiff_t, std::string> orderOf(const query::Matcher& matcher) {
    constexpr std::string_view kPlainKeys[] = {"service.version", "k8s.pod.name",
                                               "service.instance.id"};
    return {std::ranges::find(kPlainKeys, matcher.key) - kPlainKeys, toText(matcher)};
}

std::optional<Cohort> cohortOf(const Measurements& measured, std::span<const Shift* const> shifts) {
    const auto& root = *shifts.front();
    CohortTally tally(measured);
    std::set<std::pair<Index, Index>> counted; // Each route or hop once.
    for (const auto* shift : shifts)
        if (shift->of == root.of && shift->service == root.service &&
            !shift->step.sides[kNext].empty() && counted.emplace(shift->route, shift->hop).second)
            tally.add(*shift);
    if (auto cohort = tally.best())
        return cohort;
    // Others wait behind a cohort's slow requests, and then it holds too little for the tally.
    double lostNs = 0;
    double cohortNs = 0;
    std::optional<Cohort> searched;
    for (const auto* shift : shifts) {
        lostNs += shift->of == Shift::Of::Cost ? 0 : shift->lostNs;
        searched = searched ? searched : shift->cohort;
        cohortNs += shift->cohort ? shift->lostNs : 0;
    }
    return cohortNs >= kLeastSearchedShare * lostNs ? searched : std::nullopt;
}

bool describesTheWork(std::string_view key) {
    static const RE2 kKeys(
        R"(^(db|sql|http|url|net|network|server|peer|rpc|messaging|error|exception|otel|thread|code)"
        R"(|express|span|telemetry|process|os)\.|^(error|component|service\.(name|peer\.name))$)"
        R"(|[._](port|status|status_code)$)",
        RE2::Latin1);
    static const RE2 kOfTheCaller(
        R"(^http\.(request\.(body|header|size)|request_content|user_agent))", RE2::Latin1);
    const re2::StringPiece text(key.data(), key.size());
    return RE2::PartialMatch(text, kKeys) && !RE2::PartialMatch(text, kOfTheCaller);
}

double affectedFrom(const Step& step) {
    // A quarter of the way from the usual value to the one at which half of the excess is reached.
    const double usual = quantileOf(step.sides[kBase], 0.5);
    std::vector<double> excesses;
    double sum = 0;
    for (const auto& point : step.sides[kNext])
        if (point.value > usual)
            sum += excesses.emplace_back(point.value - usual);
    std::ranges::sort(excesses);
    double reached = 0;
    for (const double excess : excesses)
        if (reached += excess; reached >= sum / 2)
            return usual + excess / 4;
    return usual;
}

} // namespace spanfire::analysis::diagnosis
