#include "net/harness/requests.h"

#include "support/story.h"

#include <otlp_logs.pb.h>
#include <otlp_metrics.pb.h>
#include <otlp_profiles.pb.h>
#include <otlp_traces.pb.h>

#include <random>
#include <ranges>

namespace spanfire::test {
namespace {

namespace otlp = wire::otlp;

auto numbersOf(const RequestSpec& spec) {
    return std::views::iota(spec.first, spec.first + spec.count);
}

std::string spanIdOf(std::uint64_t number) {
    std::string id(8, '\0');
    for (auto at = id.size(); at-- > 0; number >>= 8)
        id[at] = static_cast<char>(number);
    return id;
}

std::string traceIdOf(std::uint64_t number) {
    return spanIdOf(1) + spanIdOf(number);
}

std::uint64_t timeOf(std::uint64_t number) {
    return kEpochNs + number * kMs;
}

void setAttribute(otlp::KeyValue* attribute, const std::string& key, const std::string& text) {
    attribute->set_key(key);
    attribute->mutable_value()->set_string_value(text);
}

template <class Group>
Group* ofService(Group* group, const RequestSpec& spec) {
    setAttribute(group->mutable_resource()->add_attributes(), "service.name", spec.service);
    return group;
}

std::string noise(std::uint64_t seed, std::size_t size) {
    std::mt19937_64 random(seed);
    std::string text(size, ' ');
    for (auto& letter : text)
        letter = static_cast<char>('0' + random() % 64);
    return text;
}

std::string spansRequest(const RequestSpec& spec) {
    otlp::TracesData request;
    auto* scope = ofService(request.add_resource_spans(), spec)->add_scope_spans();
    for (const auto number : numbersOf(spec)) {
        auto* span = scope->add_spans();
        span->set_trace_id(traceIdOf(number));
        span->set_span_id(spanIdOf(number));
        span->set_name("request");
        span->set_kind(otlp::Span::SPAN_KIND_SERVER);
        span->set_start_time_unix_nano(timeOf(number));
        span->set_end_time_unix_nano(timeOf(number) + 20 * kMs);
        if (spec.paddingBytes > 0)
            setAttribute(span->add_attributes(), "padding", noise(number, spec.paddingBytes));
    }
    return request.SerializeAsString();
}

std::string profilesRequest(const RequestSpec& spec) {
    otlp::ProfilesData request;
    auto* tables = request.mutable_dictionary();
    for (const char* text : {"", "cpu", "nanoseconds", "main", "work"})
        tables->add_string_table(text);
    tables->add_mapping_table();
    tables->add_location_table();
    tables->add_function_table();
    tables->add_link_table();
    tables->add_attribute_table();
    tables->add_stack_table();
    auto* stack = tables->add_stack_table();
    for (const int function : {1, 2}) {
        tables->add_function_table()->set_name_strindex(5 - function);
        tables->add_location_table()->add_lines()->set_function_index(function);
        stack->add_location_indices(function);
    }
    auto* profile =
        ofService(request.add_resource_profiles(), spec)->add_scope_profiles()->add_profiles();
    profile->mutable_sample_type()->set_type_strindex(1);
    profile->mutable_sample_type()->set_unit_strindex(2);
    profile->set_time_unix_nano(timeOf(spec.first));
    profile->set_duration_nano(spec.count * kMs);
    for (const auto number : numbersOf(spec)) {
        auto* sample = profile->add_samples();
        sample->set_stack_index(1);
        sample->add_values(kSampleValue);
        sample->set_link_index(tables->link_table_size());
        auto* link = tables->add_link_table();
        link->set_trace_id(traceIdOf(number));
        link->set_span_id(spanIdOf(number));
    }
    return request.SerializeAsString();
}

std::string logsRequest(const RequestSpec& spec) {
    otlp::LogsData request;
    auto* scope = ofService(request.add_resource_logs(), spec)->add_scope_logs();
    for (const auto number : numbersOf(spec)) {
        auto* record = scope->add_log_records();
        record->set_time_unix_nano(timeOf(number));
        record->mutable_body()->set_string_value(fmt::format("line {}", number));
    }
    return request.SerializeAsString();
}

std::string metricsRequest(const RequestSpec& spec) {
    otlp::MetricsData request;
    auto* metric =
        ofService(request.add_resource_metrics(), spec)->add_scope_metrics()->add_metrics();
    metric->set_name("queue.length");
    for (const auto number : numbersOf(spec)) {
        auto* point = metric->mutable_gauge()->add_data_points();
        point->set_time_unix_nano(timeOf(number));
        point->set_as_int(static_cast<std::int64_t>(number));
    }
    return request.SerializeAsString();
}

} // namespace

std::string requestOf(reception::Signal signal, const RequestSpec& spec) {
    static constexpr std::array kWriters{spansRequest, profilesRequest, logsRequest,
                                         metricsRequest};
    return kWriters.at(static_cast<std::size_t>(signal))(spec);
}

std::string jsonSpan(const std::string& spanId) {
    return R"({"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"request","spanId":")" + spanId +
           R"(","startTimeUnixNano":"1790000000000000000","endTimeUnixNano":"1790000000000000001)"
           R"(","traceId":"0102030405060708090a0b0c0d0e0f10"}]}]}]})";
}

} // namespace spanfire::test
