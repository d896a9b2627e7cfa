#include "model/formats/jfr/constants.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"

#include <algorithm>

namespace spanfire::formats::jfr {
namespace {

using namespace data;

template <class Map, class Make>
const auto& remembered(Map& map, const typename Map::key_type& key, const Make& make) {
    const auto known = map.find(key);
    return (known != map.end() ? known : map.emplace(key, make()).first)->second;
}

/// From the JVM's "[Ljava/lang/String;" or "[B".
std::string sourceName(std::string_view name) {
    constexpr std::string_view kCodes = "BCDFIJSZ";
    constexpr std::string_view kPlain[] = {"byte", "char", "double", "float",
                                           "int",  "long", "short",  "boolean"};
    const auto dimensions = name.find_first_not_of('[');
    std::string result(name);
    if (dimensions > 0 && dimensions != name.npos) {
        const auto element = name.substr(dimensions);
        if (const auto code = kCodes.find(element[0]); code != name.npos && element.size() == 1)
            result = kPlain[code];
        else if (element.starts_with('L') && element.ends_with(';'))
            result = element.substr(1, element.size() - 2);
        else
            return result;
        for (std::size_t at = 0; at < dimensions; ++at)
            result += "[]";
    }
    // A lambda's class ends in a counter and an address, which differ from run to run.
    constexpr std::string_view kLambda = "$$Lambda";
    if (const auto lambda = result.find(kLambda); lambda != result.npos)
        result.resize(lambda + kLambda.size());
    std::ranges::replace(result, '/', '.');
    return result;
}

} // namespace

StringId Constants::text(Item item) {
    return remembered(texts_, item.offset,
                      [&] { return builder_.intern(validUtf8(chunk_.text(item))); });
}

StringId Constants::className(Item item) {
    return remembered(classNames_, item.offset, [&] {
        return builder_.intern(sourceName(chunk_.text(chunk_.members(item)["name"])));
    });
}

const std::vector<Attribute>& Constants::thread(Item item) {
    return remembered(threads_, item.offset, [&] {
        const auto members = chunk_.members(item);
        // OpenTelemetry's Java agent puts the Java id on spans; the JVM's own threads have none.
        const auto javaId = chunk_.integer(members["javaThreadId"]);
        const auto javaName = text(members["javaName"]);
        const auto id = javaId > 0 ? javaId : chunk_.integer(members["osThreadId"]);
        const auto name = javaName != StringId{} ? javaName : text(members["osName"]);
        std::vector<Attribute> attributes;
        if (id != 0)
            attributes.push_back(numberAttribute(builder_, "thread.id", id));
        if (name != StringId{})
            attributes.push_back({builder_.intern("thread.name"), Value::ofString(name)});
        return attributes;
    });
}

LocationId Constants::newLocation(Item method, Item type, std::int64_t line) {
    const auto members = chunk_.members(method);
    const auto name = chunk_.text(members["name"]);
    const auto owner = chunk_.text(chunk_.members(members["type"])["name"]);
    const auto kind = chunk_.text(type);
    // async-profiler gives native code its library for a class, and a descriptor that Java lacks.
    const bool isNative = kind == "C++" || kind == "Kernel" || owner.empty() ||
                          chunk_.text(members["descriptor"]) == "()L;";
    Location result;
    if (!name.empty())
        result = builder_.dictionary()[isNative ? builder_.frame(name)
                                                : builder_.frame(sourceName(owner) + "." + name, {},
                                                                 std::max<std::int64_t>(line, 0))];
    if (isNative)
        result.mapping = builder_.intern(Mapping{.file = builder_.intern(owner)});
    return withFrameType(builder_, result,
                         kind == "Kernel" ? "kernel"
                         : isNative       ? "native"
                                          : "jvm");
}

LocationId Constants::location(Item frame) {
    const auto members = chunk_.members(frame);
    const auto method = members["method"];
    const auto type = members["type"];
    const auto line = chunk_.integer(members["lineNumber"]);
    return remembered(locations_, {method.offset, type.offset, line},
                      [&] { return newLocation(method, type, line); });
}

StackId Constants::stack(Item trace) {
    return remembered(stacks_, trace.offset, [&] {
        const auto members = chunk_.members(trace);
        std::vector<LocationId> leafFirst;
        for (const auto frame : chunk_.elements(members["frames"]))
            leafFirst.push_back(location(frame));
        // Stacks that lost their roots would otherwise scatter along the bottom of the graph.
        if (chunk_.integer(members["truncated"]) != 0)
            leafFirst.push_back(builder_.frame("[truncated]"));
        return builder_.stack(leafFirst);
    });
}

} // namespace spanfire::formats::jfr
