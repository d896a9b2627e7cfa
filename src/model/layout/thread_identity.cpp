#include "model/layout/thread_identity.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/selection/key_values.h"

namespace spanfire::layout {
namespace {

FoundAttribute firstAttributeOf(const data::Dictionary& dictionary, data::AttributesId attributes,
                                std::initializer_list<std::string_view> keys) {
    for (const auto key : keys)
        if (auto value = data::attributeText(dictionary, attributes, key); !value.empty())
            return {std::string(key), std::move(value)};
    return {};
}

} // namespace

ThreadLabels threadLabelsIn(const data::Dictionary& dictionary, data::AttributesId attributes) {
    return {
        firstAttributeOf(dictionary, attributes, {"thread.id", "thread id", "thread_id", "tid"}),
        firstAttributeOf(dictionary, attributes,
                         {"thread.name", "thread name", "thread_name", "thread"}),
        firstAttributeOf(dictionary, attributes, {"process.pid", "pid"})};
}

ProcessName processNameOf(const query::Dataset& data, data::ResourceId resource,
                          std::uint32_t profile) {
    const auto& dictionary = data.dictionary();
    const auto attributes = dictionary[resource].attributes;
    ProcessName process;
    for (auto& [key, value] : std::vector{
             firstAttributeOf(dictionary, attributes, {"service.name", "process.executable.name"}),
             firstAttributeOf(dictionary, attributes, {"service.version"}),
             firstAttributeOf(dictionary, attributes,
                              {"k8s.pod.name", "service.instance.id", "container.id", "host.name"}),
             firstAttributeOf(dictionary, attributes, {"process.pid"})})
        if (!value.empty()) {
            process.text += (process.text.empty() ? "" : " ") + value;
            process.filter.push_back({.key = std::move(key), .value = std::move(value)});
        }
    if (const auto sources = data.sourcesOf(profile); process.text.empty() && !sources.empty()) {
        query::KeyValues names(data, "source");
        const auto& source = names.text(names.of({.sources = sources.first(1)}));
        return {std::string(baseName(source)), {{.key = "source", .value = source}}};
    }
    return process;
}

} // namespace spanfire::layout
