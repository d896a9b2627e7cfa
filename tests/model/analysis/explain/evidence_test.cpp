#include "model/analysis/explain/box_office.h"
#include "model/analysis/explain/findings.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

namespace spanfire::analysis {
namespace {

using test::Twist;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct ExplainedOffice {
    explicit ExplainedOffice(const test::BoxOffice& office)
        : recording(record(office)), data(test::datasetOf({recording.batch})) {}

    Finding first(const ExplainOptions& options = {}) const {
        return test::must(explain(*data, {}, options)).findings.at(0);
    }

    test::BoxOfficeRecording recording;
    std::shared_ptr<const query::Dataset> data;
};

TEST(Evidence, QuotesTheErrorAndTheLogLineThatCameWithIt) {
    const auto finding = ExplainedOffice({.twists = {Twist::ErrorBurst}}).first();
    EXPECT_THAT(finding.text, AllOf(HasSubstr("column \"stars\" does not exist"),
                                    HasSubstr("like \"cannot read reviews of"),
                                    Not(HasSubstr("pending_requests"))));
    EXPECT_TRUE(finding.untilNs);
}

TEST(Evidence, QuotesTheMetricThatStepped) {
    EXPECT_THAT(ExplainedOffice({.twists = {Twist::Pool}}).first().text,
                HasSubstr("db.client.connections.pending_requests rose from 0"));
}

TEST(Evidence, ListsTheCallersThatWaitAsSymptoms) {
    const auto finding = ExplainedOffice({.twists = {Twist::SlowQuery}}).first();
    EXPECT_THAT(finding.symptoms,
                testing::Contains(AllOf(testing::Field(&Symptom::service, "web"),
                                        testing::Field(&Symptom::operation, "GET /shows/:id"))));
}

TEST(Evidence, ASlowHostIsNotPutOnTheDeployOfTheSameTime) {
    const auto finding = ExplainedOffice({.twists = {Twist::SlowHost}, .deploys = true}).first();
    EXPECT_EQ(finding.mechanism, Mechanism::Host);
    EXPECT_THAT(finding.title + finding.text, Not(HasSubstr("booking 3.1")));
}

TEST(Evidence, ARollbackEndsAnIncident) {
    const auto finding =
        ExplainedOffice({.twists = {Twist::CostlierCode}, .deploys = true, .rollsBack = true})
            .first();
    EXPECT_THAT(finding.title, HasSubstr("in 3.1"));
    EXPECT_THAT(finding.text, HasSubstr("a rollback"));
    EXPECT_TRUE(finding.untilNs);
}

TEST(Evidence, TheComparisonBehindAFindingGivesItsFigure) {
    for (const auto twist : {Twist::CostlierCode, Twist::QueryInALoop, Twist::Lock, Twist::Garbage,
                             Twist::SlowNetwork}) {
        const ExplainedOffice office({.twists = {twist}, .deploys = twist == Twist::Lock});
        const auto finding = office.first();
        SCOPED_TRACE(finding.title);
        const auto compared = test::must(diff(*office.data, finding.sides.value()));
        const auto& change =
            finding.figure.value().label == "mean latency" ? *compared.latencyNs : compared.total;
        EXPECT_EQ(finding.figure->before, change.base);
        EXPECT_EQ(finding.figure->after, change.next);
    }
}

TEST(Since, IsTakenForTheStartOfTheTrouble) {
    const ExplainedOffice office({.twists = {Twist::SlowQuery}});
    for (const auto lateNs : {-3 * kSecondNs, std::int64_t{0}, 3 * kSecondNs}) {
        const auto finding = office.first({.sinceNs = office.recording.changeNs + lateNs});
        EXPECT_THAT(finding.title, HasSubstr("FROM prices"));
        EXPECT_EQ(finding.sinceNs, office.recording.changeNs + lateNs);
    }
}

TEST(Since, FindsNoChangeInHealthyDataAndNeedsDataOnBothSides) {
    const ExplainedOffice office({});
    EXPECT_FALSE(office.first({.sinceNs = office.recording.changeNs}).sinceNs);
    const auto tooLate = explain(*office.data, {}, {.sinceNs = test::kEpochNs + 3600 * kSecondNs});
    ASSERT_FALSE(tooLate);
    EXPECT_THAT(tooLate.error().message, HasSubstr("needs data before and after it"));
}

TEST(Limit, KeepsTheFirstFindingsAndCountsTheRest) {
    const ExplainedOffice office({.twists = {Twist::SlowQuery}});
    const auto all = test::must(explain(*office.data, {}, {.limit = 0}));
    const auto one = test::must(explain(*office.data, {}, {.limit = 1}));
    ASSERT_GT(all.findings.size(), 1U);
    ASSERT_EQ(one.findings.size(), 1U);
    EXPECT_EQ(one.findings[0].title, all.findings[0].title);
    EXPECT_EQ(one.omitted, all.findings.size() - 1);
}

TEST(OneTrace, ShowsRepeatedCallsAndRetriesAndOneGapInProfiling) {
    SKIP_WITHOUT_CORPUS();
    const auto data = test::datasetOfFile(test::corpusDir() / "jaeger/hotrod.json");
    std::vector<std::string> titles;
    for (const auto& finding : test::must(explain(*data, {})).findings)
        titles.push_back(finding.title);
    EXPECT_THAT(titles, testing::Contains(AllOf(HasSubstr("in series"), HasSubstr("GetDriver"))));
    EXPECT_THAT(titles, testing::Contains(HasSubstr("retries after 3 errors")));
    EXPECT_THAT(titles, testing::Contains(HasSubstr("not profiled")).Times(1));
    EXPECT_THAT(titles.back(), HasSubstr("not profiled"));
}

} // namespace
} // namespace spanfire::analysis
