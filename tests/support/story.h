#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace spanfire::test {

using Labels = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::int64_t kMs = 1'000'000;
/// 2026-09-21T14:13:20Z. The times of a story count from here.
inline constexpr std::int64_t kEpochNs = 1'790'000'000'000 * kMs;

struct SpanSpec {
    std::uint64_t id = 0;
    std::uint64_t parent = 0;
    std::string name = "span";
    std::int64_t startNs = 0;
    std::int64_t durationNs = 100 * kMs;
    std::uint64_t trace = 1; ///< The low half of the trace id.
    data::SpanKind kind = data::SpanKind::Internal;
    data::StatusCode status = data::StatusCode::Unset;
    Labels attributes;
};

struct SampleSpec {
    std::string stack; ///< "main;outer+inner": root first, and a plus joins inlined functions.
    std::int64_t value = 1;
    std::uint64_t span = 0;
    std::uint64_t trace = 0;
    std::uint64_t localRoot = 0;
    std::int64_t timeNs = -1; ///< Untimed if negative.
    Labels labels;
};

struct ProfileSpec {
    std::string type = "cpu";
    std::string unit = "nanoseconds";
    std::int64_t startNs = 0;
    std::int64_t durationNs = 10'000 * kMs;
    std::int64_t periodNs = 10 * kMs;
};

/// Writes a batch by hand. What is added belongs to the resource that was named last.
class Story {
public:
    explicit Story(std::string source = "story");

    /// No attributes means no resource, as in pprof.
    Story& resource(const Labels& attributes);
    Story& service(const std::string& name) { return resource({{"service.name", name}}); }

    /// The references last until the next record of that kind is added.
    data::Span& span(const SpanSpec& spec);
    data::Profile& profile(const std::vector<SampleSpec>& samples, const ProfileSpec& spec = {});
    data::LogRecord& log(std::int64_t timeNs, const std::string& body);
    data::MetricPoint& metric(std::int64_t timeNs, const std::string& name, double value);

    data::AttributesId attributes(const Labels& labels);
    data::DictionaryBuilder& builder() { return builder_; }
    data::Batch batch() const;

private:
    data::StackId stack(const std::string& text);

    data::DictionaryBuilder builder_;
    data::Batch batch_;
    data::ResourceId resource_{};
};

} // namespace spanfire::test
