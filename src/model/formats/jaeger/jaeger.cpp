#include "model/formats/jaeger/jaeger.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/fields.h"
#include "model/formats/io/tagged_spans.h"

#include <algorithm>
#include <map>

namespace spanfire::formats::jaeger {
namespace {

using namespace data;

bool isTrace(Json json) {
    return json["spans"].is(Json::Kind::Array) &&
           (json["processes"] || json["spans"].front()["operationName"]);
}

/// Jaeger spells "traceID", and tools that rewrite its keys "traceId" or "trace_id".
Json idField(Json json, std::string_view stem) {
    const auto own = json[fmt::format("{}ID", stem)];
    return own ? own : json[fmt::format("{}Id", stem)];
}

class JaegerReader {
public:
    void addTrace(Json trace) {
        processes_.clear();
        const auto processes = trace["processes"].members();
        for (auto process = processes.begin(); process != processes.end(); ++process)
            processes_[process.key()] = resource(*process);
        for (const auto span : trace["spans"].items())
            readOrReject(batch_, "span", ++count_, [&] { addSpan(span, trace); });
    }

    Batch finish() {
        batch_.dictionary = builder_.dictionary();
        return std::move(batch_);
    }

private:
    /// Large integers are written as text, and so is everything by some tools.
    Value tagValue(Json tag) {
        const auto type = lowerCase(tag["type"].text());
        const auto value = tag["value"];
        if (type == "float64" && value.is(Json::Kind::Integer))
            return Value::ofDouble(value.real());
        if (!value.is(Json::Kind::String))
            return plainValue(builder_, value);
        const auto text = value.text();
        if (const auto whole = type == "int64" ? parseInt<std::int64_t>(text) : std::nullopt)
            return Value::ofInt(*whole);
        if (const auto real = type == "float64" ? parseDouble(text) : std::nullopt)
            return Value::ofDouble(*real);
        if (const auto bytes = type == "binary" ? fromBase64(text) : std::nullopt)
            return Value::ofBytes(builder_.intern(*bytes));
        if (type == "bool" && (text == "true" || text == "false"))
            return Value::ofBool(value.flag());
        return plainValue(builder_, value);
    }

    std::vector<Attribute> tags(Json list) {
        std::vector<Attribute> attributes;
        for (const auto tag : list.items())
            attributes.push_back({builder_.intern(tag["key"].text()), tagValue(tag)});
        return attributes;
    }

    ResourceId resource(Json process) {
        auto attributes = tags(process["tags"]);
        if (const auto name = process["serviceName"].text(); !name.empty()) {
            const auto service = builder_.attribute("service.name", name);
            std::erase_if(attributes, [&](const auto& each) { return each.key == service.key; });
            attributes.push_back(service);
        }
        return builder_.intern(Resource{.attributes = builder_.attributes(attributes)});
    }

    SpanEvent event(Json log) {
        SpanEvent result{.timeNs = microsecondsAsNs(log["timestamp"])};
        auto fields = tags(log["fields"]);
        auto name = std::ranges::find(fields, builder_.intern("event"), &Attribute::key);
        if (name == fields.end())
            name = std::ranges::find(fields, builder_.intern("message"), &Attribute::key);
        if (name != fields.end() && name->value.kind == ValueKind::String) {
            result.name = name->value.text;
            fields.erase(name);
        }
        result.attributes = builder_.attributes(fields);
        return result;
    }

    /// The parent is the first span of the trace that it is a child of, or else follows from.
    static void addReferences(Json json, Span& span) {
        span.parent = spanIdOf(idField(json, "parentSpan"));
        std::optional<std::size_t> parent;
        bool isChild = false;
        for (const auto reference : json["references"].items()) {
            const auto trace = traceIdOf(idField(reference, "trace"));
            const SpanLink link{trace ? trace : span.trace, spanIdOf(idField(reference, "span"))};
            if (link.span == SpanId{} || (link.trace == span.trace && link.span == span.parent))
                continue;
            const bool childOf = lowerCase(reference["refType"].text()) != "follows_from";
            if (link.trace == span.trace && (!parent || (childOf && !isChild))) {
                parent = span.links.size();
                isChild = childOf;
            }
            span.links.push_back(link);
        }
        if (parent && span.parent == SpanId{}) {
            span.parent = span.links[*parent].span;
            span.links.erase(span.links.begin() + static_cast<std::ptrdiff_t>(*parent));
        }
    }

    void addSpan(Json json, Json trace) {
        const auto ownTrace = idField(json, "trace");
        Span span{.trace = traceIdOf(ownTrace ? ownTrace : idField(trace, "trace")),
                  .id = spanIdOf(idField(json, "span")),
                  .startNs = startNsOf(json["startTime"]),
                  .name = builder_.intern(json["operationName"].text())};
        if (!span.trace || span.id == SpanId{})
            invalidRecord("it needs a traceID and a spanID");
        span.endNs = endNsOf(span.startNs, json["duration"]);
        span.flags = static_cast<std::uint32_t>(json["flags"].integer() & 1);
        const auto process = processes_.find(idField(json, "process").text());
        span.resource = process != processes_.end() ? process->second : resource(json["process"]);
        addReferences(json, span);
        applyTags(builder_, tags(json["tags"]), span, batch_);
        for (const auto log : json["logs"].items())
            span.events.push_back(event(log));
        checkTimes(batch_, span);
        batch_.spans.push_back(std::move(span));
    }

    DictionaryBuilder builder_;
    Batch batch_;
    std::map<std::string_view, ResourceId> processes_;
    std::uint64_t count_ = 0;
};

} // namespace

bool recognize(Json root) {
    return isTrace(root) || isTrace(root["data"]) || isTrace(root["data"].front());
}

void read(Json root, std::string_view, ReadContext& context) {
    JaegerReader reader;
    if (isTrace(root))
        reader.addTrace(root);
    else if (isTrace(root["data"]))
        reader.addTrace(root["data"]);
    else
        for (const auto trace : root["data"].items())
            reader.addTrace(trace);
    context.emit("jaeger", reader.finish());
}

} // namespace spanfire::formats::jaeger
