// Files that other tools wrote, against answers that other tools computed.
#include "support/loaded.h"

#include "model/data/attributes.h"
#include "model/formats/io/json.h"
#include "support/files.h"

#include <gmock/gmock.h>

#include <set>

namespace spanfire::test {
namespace {

using formats::Json;

struct SelfAndTotal {
    std::int64_t self = 0;
    std::int64_t total = 0;
};

void addCost(const data::Dictionary& dictionary, data::StackId stack, std::string_view name,
             std::int64_t value, SelfAndTotal& cost) {
    for (bool leaf = true; stack != data::StackId{}; stack = dictionary[stack].parent, leaf = false)
        for (const auto& line : dictionary[dictionary[dictionary[stack].location].lines]) {
            if (dictionary[dictionary[line.function].name] == name) {
                cost.self += leaf ? value : 0;
                cost.total += value;
                return;
            }
            leaf = false;
        }
}

SelfAndTotal costOf(const Loaded& loaded, std::string_view type, std::string_view name) {
    SelfAndTotal cost;
    for (const auto& batch : loaded.batches)
        for (const auto& dictionary = batch.dictionary; const auto& profile : batch.profiles)
            for (std::size_t column = 0; column < profile.types.size(); ++column)
                if (type == fmt::format("{}:{}", dictionary[profile.types[column].type],
                                        dictionary[profile.types[column].unit]))
                    for (std::size_t row = 0; row < profile.samples.size(); ++row)
                        addCost(dictionary, profile.samples.stack[row], name,
                                profile.samples.values[column][row], cost);
    return cost;
}

void expectType(const Loaded& loaded, Json expected, Json type) {
    auto name = fmt::format("{}:{}", type["type"].text(), type["unit"].text());
    SCOPED_TRACE(name);
    const auto totals = loaded.totals();
    const auto total = type["total"].integer();
    if (!expected["type_names_binding"].flag())
        for (const auto& [found, sum] : totals)
            if (sum == total)
                name = found;
    ASSERT_THAT(totals, testing::Contains(testing::Pair(name, total)));
    if (!expected["names_binding"].flag())
        return;
    for (const auto row : type["top"].items()) {
        const auto cost = costOf(loaded, name, row["name"].text());
        EXPECT_EQ(cost.self, row["self"].integer()) << row["name"].text();
        EXPECT_EQ(cost.total, row["total"].integer()) << row["name"].text();
    }
}

void expectProfiles(const Loaded& loaded, Json expected) {
    for (const auto type : expected["types"].items())
        expectType(loaded, expected, type);
    auto spans = loaded.bySpan();
    spans.erase("");
    if (expected["linked_spans"]) {
        EXPECT_EQ(std::ssize(spans), expected["linked_spans"].integer());
    }
}

void expectTraces(const Loaded& loaded, Json expected) {
    std::set<std::pair<TraceId, SpanId>> spans;
    std::set<TraceId> traces;
    std::set<std::string_view> services;
    for (const auto& batch : loaded.batches)
        for (const auto& span : batch.spans) {
            spans.emplace(span.trace, span.id);
            traces.insert(span.trace);
            services.insert(serviceName(batch.dictionary, span.resource));
        }
    const auto exact = expected["spans"];
    EXPECT_GE(std::ssize(spans), (exact ? exact : expected["spans_min"]).integer());
    EXPECT_LE(std::ssize(spans), (exact ? exact : expected["spans_max"]).integer());
    EXPECT_EQ(std::ssize(traces), expected["traces"].integer());
    for (const auto service : expected["services"].items())
        EXPECT_THAT(services, testing::Contains(service.text()));
}

void expectFile(const std::filesystem::path& path, Json expected) {
    SCOPED_TRACE(path.filename().string());
    const auto loaded = tryLoad(readAll(path));
    ASSERT_TRUE(loaded) << loaded.error().message;
    EXPECT_THAT(loaded->errors, testing::IsEmpty());
    EXPECT_THAT(loaded->warnings, testing::IsEmpty());
    std::int64_t logs = 0;
    std::int64_t points = 0;
    for (const auto& batch : loaded->batches) {
        EXPECT_EQ(batch.source.format, expected["format"].text());
        logs += std::ssize(batch.logs);
        points += std::ssize(batch.metrics);
    }
    const auto kind = expected["kind"].text();
    if (kind == "logs")
        EXPECT_EQ(logs, expected["records"].integer());
    else if (kind == "metrics")
        EXPECT_EQ(points, expected["points"].integer());
    else if (kind == "traces")
        expectTraces(*loaded, expected);
    else
        expectProfiles(*loaded, expected);
}

class Corpus : public testing::TestWithParam<std::string> {};

TEST_P(Corpus, GivesTheExpectedAnswers) {
    SKIP_WITHOUT_CORPUS();
    formats::JsonParser parser;
    const auto entries = parser.parse(readAll(corpusDir() / "expected.json")).members();
    int files = 0;
    for (auto entry = entries.begin(); entry != entries.end(); ++entry)
        if (entry.key().starts_with(GetParam() + "/")) {
            expectFile(corpusDir() / entry.key(), *entry);
            ++files;
        }
    EXPECT_GT(files, 0);
}

INSTANTIATE_TEST_SUITE_P(Folders, Corpus,
                         testing::Values("pprof", "otlp-profiles", "otlp-traces", "otlp-logs",
                                         "otlp-metrics", "pprof-legacy", "folded", "perf-script",
                                         "cpuprofile", "speedscope", "jfr", "jaeger", "zipkin"),
                         [](const auto& folder) {
                             auto name = folder.param;
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

} // namespace
} // namespace spanfire::test
