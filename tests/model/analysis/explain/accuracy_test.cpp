#include "model/analysis/explain/box_office.h"
#include "model/analysis/explain/findings.h"
#include "model/base/text.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace spanfire::analysis {
namespace {

using test::BoxOffice;
using test::Twist;

/// What the finding about a fault must say.
struct Diagnosis {
    std::string service;                ///< To blame; any, if empty.
    std::optional<Mechanism> mechanism; ///< None where spans cannot tell.
    std::string inTitle;
};

struct Scenario {
    std::string name;
    BoxOffice office;
    std::vector<Diagnosis> diagnoses; ///< None for a healthy system.
};

std::vector<Scenario> scenarios() {
    using enum Twist;
    using M = Mechanism;
    const Diagnosis costlier{"booking", M::Cpu, "Offers.match"};
    const Diagnosis loop{"booking", M::RepeatedCalls, "FROM items"};
    const Diagnosis slowQuery{"booking", M::SlowCall, "FROM prices"};
    const Diagnosis leak{"booking", M::Leak, "Previews.keep"};
    const Diagnosis host{"", M::Host, "node-0"};
    const auto atDeploy = [](std::vector<Twist> twists) {
        return BoxOffice{.twists = std::move(twists), .deploys = true};
    };
    const auto alone = [](std::vector<Twist> twists) {
        return BoxOffice{.twists = std::move(twists)};
    };
    return {
        {"CostlierCode", alone({CostlierCode}), {costlier}},
        {"CostlierCodeAtADeploy", atDeploy({CostlierCode, OtherRoutes}), {costlier}},
        {"RolledBack", {.twists = {CostlierCode}, .deploys = true, .rollsBack = true}, {costlier}},
        {"QueryInALoop", alone({QueryInALoop}), {loop}},
        {"QueryInALoopAtADeploy", atDeploy({QueryInALoop}), {loop}},
        {"FlakyQueryInALoop", alone({FlakyQueryInALoop}), {loop}},
        {"ExtraQuery", alone({ExtraQuery}), {{"booking", M::ExtraCalls, "FROM blocklist"}}},
        {"SerialCalls", alone({SerialCalls}), {{"web", M::SerialCalls, "/shows/:id"}}},
        {"Retries", alone({Retries}), {{"seats", M::Retries, "FROM holds"}}},
        {"ErrorBurst", alone({ErrorBurst}), {{"booking", M::Errors, "FROM reviews"}}},
        {"Timeouts", alone({Timeouts}), {{"pay.example", M::Timeout, "pay.example"}}},
        {"SlowProvider", alone({SlowProvider}), {{"pay.example", M::SlowCall, "pay.example"}}},
        {"SlowQuery", alone({SlowQuery}), {slowQuery}},
        {"SlowNetwork", alone({SlowNetwork}), {{"seats", M::Network, "seats-1-0"}}},
        {"Lock", alone({Lock}), {{"booking", M::Waiting, "Rights.read"}}},
        {"UnprofiledWait", atDeploy({UnprofiledWait}), {{"booking", M::Waiting, "waits"}}},
        {"Pool", alone({Pool}), {{"booking", M::Waiting, "getConnection"}}},
        {"Garbage", alone({Garbage}), {{"booking", M::Gc, "Audit.copy"}}},
        {"Leak", alone({Leak}), {leak}},
        {"LeakAtADeploy", atDeploy({Leak}), {leak}},
        {"CacheMisses", alone({CacheMisses}), {{"seats", M::ExtraCalls, "cache.hit=false"}}},
        {"ThrottledPod", alone({ThrottledPod}), {{"seats", std::nullopt, "seats-1-1"}}},
        {"LargeTenant", alone({LargeTenant}), {{"booking", M::Cpu, "tenant=opera"}}},
        {"SlowTenant", alone({SlowTenant}), {{"web", M::Cpu, "tenant=club"}}},
        {"BlockedEventLoop", alone({BlockedEventLoop}), {{"web", M::EventLoop, "sortSitemap"}}},
        {"QueueLag", alone({QueueLag}), {{"mailer", M::Queue, "receipts"}}},
        {"SlowHost", alone({SlowHost}), {host}},
        {"SlowHostAtADeploy", atDeploy({SlowHost}), {host}},
        {"TwoQueries", alone({SlowQuery, QueryInALoop}), {slowQuery, loop}},
        {"CodeAndWait",
         atDeploy({CostlierCode, SlowLookup}),
         {costlier, {"booking", M::Waiting, "/reviews"}}},
        {"CodeAndProvider",
         alone({CostlierCode, SlowProvider}),
         {costlier, {"pay.example", M::SlowCall, "pay.example"}}},

        {"Steady", {}},
        {"MoreTraffic", alone({MoreTraffic})},
        {"OtherRoutes", alone({OtherRoutes})},
        {"Hiccup", alone({Hiccup})},
        {"BusySpell", alone({BusySpell})},
        {"ExpiryWave", alone({ExpiryWave})},
        {"HarmlessDeploy", atDeploy({})},
        {"HarmlessDeployUnderOtherTraffic", atDeploy({MoreTraffic, OtherRoutes})},
        {"HarmlessRollback", {.deploys = true, .rollsBack = true}},
        {"ColdStart", atDeploy({ColdStart})},
    };
}

void PrintTo(const Scenario& scenario, std::ostream* out) {
    *out << scenario.name;
}

std::vector<Finding> changesIn(const test::BoxOfficeRecording& recording,
                               const ExplainOptions& options = {}) {
    auto findings = test::must(explain(*test::datasetOf({recording.batch}), {}, options)).findings;
    std::erase_if(findings, [](const Finding& each) { return !each.sinceNs; });
    return findings;
}

/// Each fault has one finding, which also knows the time, and there is no other.
bool agree(const std::vector<Finding>& changes, const std::vector<Diagnosis>& diagnoses,
           std::int64_t changeNs) {
    constexpr std::int64_t kSlackNs = 6 * kSecondNs; // A profile covers 5 s.
    return changes.size() == diagnoses.size() &&
           std::ranges::all_of(diagnoses, [&](const Diagnosis& wanted) {
               return std::ranges::any_of(changes, [&](const Finding& each) {
                   const auto& blamed = each.callee.empty() ? each.service : each.callee;
                   return (wanted.service.empty() || blamed == wanted.service) &&
                          each.mechanism == wanted.mechanism.value_or(each.mechanism) &&
                          each.title.find(wanted.inTitle) != std::string::npos &&
                          std::abs(*each.sinceNs - changeNs) <= kSlackNs;
               });
           });
}

class SimulatedIncidents : public testing::TestWithParam<Scenario> {};

INSTANTIATE_TEST_SUITE_P(BoxOffice, SimulatedIncidents, testing::ValuesIn(scenarios()),
                         testing::PrintToStringParamName());

/// SPANFIRE_SEEDS=FIRST,COUNT chooses other seeds.
TEST_P(SimulatedIncidents, AreToldRightly) {
    int first = 1;
    int count = 5;
    if (const char* chosen = std::getenv("SPANFIRE_SEEDS")) {
        const std::string_view text = chosen;
        first = parseInt<int>(text.substr(0, text.find(','))).value();
        count = parseInt<int>(text.substr(text.find(',') + 1)).value();
    }
    auto [name, office, diagnoses] = GetParam();
    int right = 0;
    for (int seed = first; seed < first + count; ++seed) {
        office.seed = seed;
        const auto recording = record(office);
        const auto changes = changesIn(recording);
        if (agree(changes, diagnoses, recording.changeNs)) {
            ++right;
            continue;
        }
        fmt::print("seed {}:{}\n", seed, changes.empty() ? " no change found" : "");
        for (const auto& each : changes)
            fmt::print("    {:+.1f} s [{}] {}\n",
                       static_cast<double>(*each.sinceNs - recording.changeNs) / kSecondNs,
                       nameOf(each.mechanism), each.title);
    }
    fmt::print("{}: {} of {} right\n", name, right, count);
    // A fault may be too small for one seed's traffic. An alarm has no such excuse.
    EXPECT_GE(right, count - (diagnoses.empty() ? count / 50 : (count + 3) / 8));
}

} // namespace
} // namespace spanfire::analysis
