#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/explain_context.h"
#include "model/base/units.h"

#include <algorithm>

namespace spanfire::analysis {
namespace {

/// Latency also varies with load and with other processes, so it must change more than cost does.
constexpr double kLatencyFloor = 0.05;
/// Of a service that is deployed often, only the latest deploys are of interest.
constexpr std::size_t kMostDeploys = 3;

/// One finding a family is enough: CPU and wall time, or bytes allocated and in use, rise together.
enum class Family { Time, Memory, Other };

Family familyOf(const query::TypeEntry& type) {
    if (type.isCpu || type.nsPerUnit > 0)
        return Family::Time;
    return type.type.unit == "bytes" ? Family::Memory : Family::Other;
}

/// The types worth comparing. A count is skipped if its profile also has a time or a size.
std::vector<const query::TypeEntry*> typesToCompare(const ExplainContext& context) {
    const auto& data = context.data;
    if (!context.selection.type.empty() || data.types().all().empty())
        return {*data.types().find(context.selection.type)};
    std::vector<const query::TypeEntry*> types;
    for (const auto& type : data.types().all()) {
        const auto standsAlone = [&](const query::Column& column) {
            return std::ranges::all_of(data.profile(column.profile).types, [&](const auto& each) {
                return data.dictionary()[each.unit] == "count";
            });
        };
        if (type.type.unit != "count" || std::ranges::any_of(type.columns, standsAlone))
            types.push_back(&type);
    }
    return types;
}

/// More traffic raises everything alike. Without requests to divide by, only a function that
/// outgrew the rest shows a change in the code.
bool outgrewTheRest(const Diff& diff) {
    const auto& cost = diff.cause->cost;
    const double restBase = diff.total.base - cost.base;
    if (restBase < 0.05 * diff.total.base)
        return diff.kind == query::Kind::Snapshot;
    return cost.next > 1.1 * cost.base * (diff.total.next - cost.next) / restBase;
}

bool costRose(const Diff& diff) {
    if (diff.verdict != Verdict::Increase)
        return false;
    if (!diff.cause)
        return diff.basis == Basis::Request && diff.total.increased();
    if (diff.cause->offset && !diff.total.increased())
        return false;
    return diff.basis == Basis::Request || outgrewTheRest(diff);
}

/// The operation whose self time rose most, if that rise also made the requests slower.
const OperationChange* delayedBy(const Diff& diff, bool callsOnly) {
    const auto* slowest = slowestOperation(diff, callsOnly);
    if (!slowest || diff.latencyNs->change < slowest->selfTimeNs.change / 2)
        return nullptr;
    return slowest->selfTimeNs.matters(kLatencyFloor * diff.latencyNs->base) ? slowest : nullptr;
}

double addedCostNs(const Diff& diff) {
    const auto& next = diff.summary[kNext];
    const double added = std::max(diff.total.change, diff.cause ? diff.cause->change : 0);
    const double times = diff.basis == Basis::Request  ? static_cast<double>(next.requests)
                         : diff.basis == Basis::Second ? next.seconds
                                                       : 1;
    return added * times * diff.type.nsPerUnit;
}

/// Looks at one deploy, a sample type after another.
class DeployReview {
public:
    DeployReview(const ExplainContext& context, const query::Deploy& deploy, double alpha)
        : inquiry_(context), deploy_(deploy), alpha_(alpha) {}

    Result<std::vector<Finding>> run(const std::vector<const query::TypeEntry*>& types) && {
        for (const auto* type : types) {
            if (type && reported_.contains(familyOf(*type)))
                continue;
            auto diff = compare(type);
            SPANFIRE_TRY(diff);
            if (!*diff)
                continue;
            if (costRose(**diff))
                reportCost(**diff);
            else
                SPANFIRE_TRY(reviewBackground(**diff));
            if (!timing_ || (timing_->verdict == Verdict::NoSamples && (*diff)->type.isCpu))
                timing_ = std::move(*diff);
        }
        if (timing_ && timing_->latencyNs)
            reviewLatency(*timing_);
        return std::move(findings_);
    }

private:
    Result<std::optional<Diff>> compare(const query::TypeEntry* type) const {
        auto shared = inquiry_.selection;
        if (type && type != &inquiry_.data.types().all()[0])
            shared.type = type->selector();
        const auto sides = narrowed(shared, versionSides(deploy_));
        auto diff = diffIfPossible(inquiry_, sides, {.alpha = alpha_});
        // Samples that link to no span, as a heap's, can still be divided by the requests.
        if (diff && *diff && (*diff)->basis != Basis::Request && (*diff)->latencyNs &&
            (*diff)->latencyNs->tested && (*diff)->kind != query::Kind::Snapshot)
            return diffIfPossible(inquiry_, sides, {.basis = Basis::Request, .alpha = alpha_});
        return diff;
    }

    /// Garbage collection and timers run in no span, so a diff per request leaves them out.
    Result<void> reviewBackground(const Diff& diff) {
        if (!diff.unlinked || !diff.unlinked->increased() || diff.unlinkedBasis != Basis::Second)
            return {};
        const auto whole =
            diffIfPossible(inquiry_, diff.sides, {.basis = Basis::Second, .alpha = alpha_});
        SPANFIRE_TRY(whole);
        if (!*whole || !costRose(**whole))
            return {};
        const auto frame = inquiry_.data.frames().find((*whole)->cause->label);
        const auto inRequests = std::ranges::find(diff.functions, *frame, &FunctionChange::frame);
        const auto& next = diff.summary[kNext];
        const double linked = inRequests == diff.functions.end()
                                  ? 0
                                  : inRequests->cost.next * static_cast<double>(next.requests);
        // Work that follows the traffic grows per second too, but hardly per request.
        const auto& cost = (*whole)->cause->cost;
        const auto& base = diff.summary[kBase];
        const bool outgrewTraffic =
            cost.next * next.seconds * static_cast<double>(base.requests) >
            1.1 * cost.base * base.seconds * static_cast<double>(next.requests);
        if (2 * linked < cost.next * next.seconds && outgrewTraffic)
            reportCost(**whole);
        return {};
    }

    Finding& begin(const Diff& diff, std::string_view headline) {
        return findings_.emplace_back(
            Finding{.title = fmt::format("{} {} since {}", deploy_.service, headline, deploy_.to),
                    .text = fmt::format("In {} {}, against {}, ", deploy_.service, deploy_.to,
                                        deploy_.from),
                    .service = deploy_.service,
                    .selection = diff.sides.next,
                    .sides = diff.sides});
    }

    void reportCost(const Diff& diff) {
        const auto family = familyOf(diff.type);
        const auto& unit = diff.type.type.unit;
        reported_.insert(family);
        auto& finding = begin(diff, !diff.total.increased()    ? "has costlier code"
                                    : family == Family::Memory ? "uses more memory"
                                    : diff.type.isCpu          ? "uses more CPU"
                                                               : "has more " + diff.type.type.name);
        finding.costNs = addedCostNs(diff);
        if (!diff.byRequest)
            finding.basis = diff.basis;
        if (family == Family::Time && diff.basis == Basis::Request)
            explainedNs_ = std::max(diff.total.change, 0.0) * diff.type.nsPerUnit;
        finding.text += quantityOf(diff) + " " + describeChange(diff.total, unit);
        if (family == Family::Time && diff.latencyNs && diff.latencyNs->increased())
            finding.text += " and mean latency " + describeChange(*diff.latencyNs, "ns");
        if (!diff.cause) {
            finding.text +=
                ". The increase is spread over all of the code, as on a slower machine.";
            return;
        }
        const auto& cause = *diff.cause;
        blame(finding, cause);
        finding.title += ": " + cause.label;
        if (!cause.operation.empty())
            finding.selection.operation = cause.operation;
        finding.text += fmt::format(
            ". {} {}{} adds {} {}{}{}.", diff.total.increased() ? "The cause:" : "But", cause.label,
            cause.cost.base == 0 ? ", which is new," : "", formatValue(cause.change, unit),
            basisWords(diff.basis), cause.operation.empty() ? "" : " in " + cause.operation,
            cause.spentIn.empty() ? "" : ", by calling " + cause.spentIn);
        // Where only root spans are tagged, the spans' own times tell which child it is.
        const auto* slowest = slowestOperation(diff);
        if (family == Family::Time && slowest && slowest->name != cause.operation &&
            slowest->cost.next == 0 && !slowest->isCall &&
            slowest->selfTimeNs.change > cause.change * diff.type.nsPerUnit / 2)
            finding.text += fmt::format(
                " The span that got longer is {}, which no sample is tagged with.", slowest->name);
    }

    void reviewLatency(const Diff& diff) {
        const auto& latency = *diff.latencyNs;
        const bool costFound = reported_.contains(Family::Time);
        const auto* operation = delayedBy(diff, costFound);
        // Code that hogs a thread delays the answers to calls too, by about as much.
        if (costFound && (!operation || operation->selfTimeNs.change < 2 * explainedNs_))
            return;
        if (!operation && !(latency.increased() && latency.matters(kLatencyFloor * latency.base)))
            return;
        auto& finding = begin(diff, "is slower");
        finding.costNs = latency.change * static_cast<double>(diff.summary[kNext].requests);
        finding.text += "mean latency " + describeChange(latency, "ns");
        if (!costFound && diff.total.tested && familyOf(diff.type) == Family::Time)
            finding.text += fmt::format(", while {} did not grow ({} to {})", quantityOf(diff),
                                        formatValue(diff.total.base, diff.type.type.unit),
                                        formatValue(diff.total.next, diff.type.type.unit));
        finding.text += ".";
        if (!operation)
            return;
        finding.operation = finding.selection.operation = operation->name;
        finding.callee = operation->callee;
        finding.text +=
            fmt::format(" A request spends {} more {}.",
                        formatDuration(operation->selfTimeNs.change), whereTimeWent(*operation));
    }

    const ExplainContext& inquiry_;
    const query::Deploy& deploy_;
    double alpha_;
    std::set<Family> reported_;
    std::optional<Diff> timing_; ///< The diff that latency is read from.
    double explainedNs_ = 0;     ///< What a request's own work added.
    std::vector<Finding> findings_;
};

} // namespace

Result<std::vector<Finding>> findRegressions(const ExplainContext& context) {
    std::vector<const query::Deploy*> deploys;
    for (const auto& scope : context.services) {
        std::set<std::pair<std::string_view, std::string_view>> seen;
        const auto& all = scope.service.deploys;
        for (auto deploy = all.rbegin(); deploy != all.rend() && seen.size() < kMostDeploys;
             ++deploy)
            if (seen.emplace(deploy->from, deploy->to).second)
                deploys.push_back(&*deploy);
    }
    const auto types = typesToCompare(context);
    const double alpha =
        kFamilyAlpha / static_cast<double>(std::max<std::size_t>(deploys.size() * types.size(), 1));
    std::vector<Finding> findings;
    for (const auto* deploy : deploys) {
        auto found = DeployReview(context, *deploy, alpha).run(types);
        SPANFIRE_TRY(found);
        std::ranges::move(*found, std::back_inserter(findings));
    }
    return findings;
}

} // namespace spanfire::analysis
