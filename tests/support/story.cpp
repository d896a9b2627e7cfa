#include "support/story.h"

#include <algorithm>
#include <sstream>

namespace spanfire::test {

Story::Story(std::string source) {
    batch_.source = {.name = std::move(source), .format = "test"};
}

Story& Story::resource(const Labels& attributes) {
    resource_ = builder_.intern(data::Resource{.attributes = this->attributes(attributes)});
    return *this;
}

data::Span& Story::span(const SpanSpec& spec) {
    return batch_.spans.emplace_back(data::Span{.trace = {0, spec.trace},
                                                .id = SpanId{spec.id},
                                                .parent = SpanId{spec.parent},
                                                .startNs = kEpochNs + spec.startNs,
                                                .endNs = kEpochNs + spec.startNs + spec.durationNs,
                                                .name = builder_.intern(spec.name),
                                                .resource = resource_,
                                                .attributes = attributes(spec.attributes),
                                                .kind = spec.kind,
                                                .status = spec.status});
}

data::Profile& Story::profile(const std::vector<SampleSpec>& samples, const ProfileSpec& spec) {
    auto& profile = batch_.profiles.emplace_back();
    profile.resource = resource_;
    profile.types = {{builder_.intern(spec.type), builder_.intern(spec.unit)}};
    profile.timeNs = kEpochNs + spec.startNs;
    profile.durationNs = spec.durationNs;
    profile.periodType = {builder_.intern("cpu"), builder_.intern("nanoseconds")};
    profile.period = spec.periodNs;
    auto& rows = profile.samples;
    rows.values.resize(1);
    const bool timed = std::ranges::any_of(samples, [](auto& each) { return each.timeNs >= 0; });
    for (const auto& sample : samples) {
        rows.stack.push_back(stack(sample.stack));
        rows.attributes.push_back(attributes(sample.labels));
        rows.link.push_back(static_cast<std::uint32_t>(profile.links.size()));
        profile.links.push_back({SpanId{sample.span}, {0, sample.trace}, SpanId{sample.localRoot}});
        rows.values[0].push_back(sample.value);
        if (timed)
            rows.timeNs.push_back(sample.timeNs < 0 ? 0 : kEpochNs + sample.timeNs);
    }
    return profile;
}

data::LogRecord& Story::log(std::int64_t timeNs, const std::string& body) {
    return batch_.logs.emplace_back(
        data::LogRecord{.resource = resource_,
                        .timeNs = kEpochNs + timeNs,
                        .body = data::Value::ofString(builder_.intern(body))});
}

data::MetricPoint& Story::metric(std::int64_t timeNs, const std::string& name, double value) {
    return batch_.metrics.emplace_back(data::MetricPoint{.resource = resource_,
                                                         .name = builder_.intern(name),
                                                         .timeNs = kEpochNs + timeNs,
                                                         .value = data::Value::ofDouble(value)});
}

data::AttributesId Story::attributes(const Labels& labels) {
    std::vector<data::Attribute> set;
    for (const auto& [key, value] : labels)
        set.push_back(builder_.attribute(key, value));
    return builder_.attributes(set);
}

data::Batch Story::batch() const {
    auto batch = batch_;
    batch.dictionary = builder_.dictionary();
    return batch;
}

data::StackId Story::stack(const std::string& text) {
    data::StackId node{};
    std::istringstream locations(text);
    for (std::string location; std::getline(locations, location, ';');) {
        std::vector<data::Line> lines;
        std::istringstream names(location);
        for (std::string name; std::getline(names, name, '+');)
            lines.insert(lines.begin(), {builder_.intern(data::Function{builder_.intern(name)})});
        const auto id = builder_.intern(data::Location{.lines = builder_.intern(lines)});
        node = builder_.intern(data::StackNode{node, id});
    }
    return node;
}

} // namespace spanfire::test
