#include "encoding.h"

#include <fmt/format.h>
#include <protozero/pbf_writer.hpp>

#include <map>
#include <ranges>

namespace spanfire::load {
namespace {

using Writer = protozero::pbf_writer;

/// Numbers the members of a table that are used, in the table's order and from 1.
class UsedEntries {
public:
    explicit UsedEntries(std::size_t size) : numbers_(size) {}

    /// True the first time.
    bool use(std::uint32_t id) { return std::exchange(numbers_[id], 1) == 0; }
    std::vector<std::uint32_t> number() {
        std::vector<std::uint32_t> used;
        for (std::uint32_t id = 0; id < numbers_.size(); ++id)
            if (numbers_[id] != 0) {
                used.push_back(id);
                numbers_[id] = static_cast<std::uint32_t>(used.size());
            }
        return used;
    }
    std::uint32_t operator[](std::uint32_t id) const { return numbers_[id]; }

private:
    std::vector<std::uint32_t> numbers_;
};

struct UsedCode {
    explicit UsedCode(const Simulation& simulation)
        : stacks(simulation.stacks().size()), locations(simulation.locations().size()),
          functions(simulation.functions().size()) {}

    void use(const Simulation& simulation, std::uint32_t stack) {
        if (stacks.use(stack))
            for (const auto location : simulation.stacks()[stack])
                if (locations.use(location))
                    for (const auto function : simulation.locations()[location].functions)
                        functions.use(function);
    }

    UsedEntries stacks;
    UsedEntries locations;
    UsedEntries functions;
};

void addAttribute(Writer& to, std::uint32_t field, const std::string& key,
                  const std::string& text) {
    Writer attribute(to, field);
    attribute.add_string(1, key);
    Writer(attribute, 2).add_string(1, text);
}

void addValueType(Writer& to, std::uint32_t field, std::uint64_t name) {
    Writer type(to, field);
    type.add_uint64(1, name);
    type.add_uint64(2, name + 1); // Its unit is the next string.
}

/// Profiles and spans are wrapped alike.
template <class Item, class Add>
void addByProcess(Writer& request, const std::map<Process, std::vector<Item>>& groups,
                  const Add& add) {
    for (const auto& [process, items] : groups) {
        Writer group(request, 1);
        {
            Writer resource(group, 1);
            addAttribute(resource, 1, "service.name", kServices[process.service]);
            addAttribute(resource, 1, "service.version", kVersions[process.version]);
        }
        Writer scoped(group, 2);
        Writer(scoped, 1).add_string(1, "load");
        for (const auto& item : items) {
            Writer record(scoped, 2);
            add(record, item);
        }
    }
}

std::string requestIdOf(const Span& span) {
    return toHex(span.trace).substr(0, 12);
}

std::map<Process, std::vector<const Span*>> spansByProcess(std::span<const Window> windows) {
    std::map<Process, std::vector<const Span*>> groups;
    for (const auto& window : windows)
        for (const auto& span : window.spans)
            groups[span.process].push_back(&span);
    return groups;
}

void addCodeTables(Writer& dictionary, const Simulation& simulation, const UsedCode& used,
                   const std::array<std::vector<std::uint32_t>, 3>& entries) {
    const auto& [stacks, locations, functions] = entries;
    for (const auto id : locations) {
        Writer location(dictionary, 2);
        for (const auto function : simulation.locations()[id].functions) {
            Writer line(location, 3);
            line.add_uint32(1, used.functions[function]);
            line.add_int64(2, simulation.locations()[id].line);
        }
    }
    std::vector<std::string_view> strings{"", "cpu", "nanoseconds"};
    absl::flat_hash_map<std::string_view, std::size_t> files;
    for (const auto id : functions) {
        const auto& [name, file] = simulation.functions()[id];
        Writer function(dictionary, 3);
        function.add_uint64(1, strings.size());
        strings.push_back(name);
        const auto [known, isNew] = files.try_emplace(file, strings.size());
        if (isNew)
            strings.push_back(file);
        function.add_uint64(3, known->second);
    }
    for (const auto text : strings)
        dictionary.add_string(5, text.data(), text.size());
    for (const auto id : stacks) {
        Writer stack(dictionary, 7);
        protozero::packed_field_uint32 leafFirst(stack, 1);
        for (const auto location : std::views::reverse(simulation.stacks()[id]))
            leafFirst.add_element(used.locations[location]);
    }
}

} // namespace

std::string profilesRequest(const Simulation& simulation, std::span<const Window> windows) {
    struct Profile {
        const Window* window = nullptr;
        std::vector<const Sample*> samples;
    };
    UsedCode used(simulation);
    std::map<Process, std::vector<Profile>> groups;
    for (const auto& window : windows)
        for (const auto& sample : window.samples) {
            used.use(simulation, sample.stack);
            auto& profiles = groups[sample.process];
            if (profiles.empty() || profiles.back().window != &window)
                profiles.push_back({&window});
            profiles.back().samples.push_back(&sample);
        }
    const std::array entries{used.stacks.number(), used.locations.number(),
                             used.functions.number()};

    std::string bytes;
    Writer request(bytes);
    std::vector<const Span*> links;
    absl::flat_hash_map<const Span*, std::size_t> linkNumbers;
    addByProcess(request, groups, [&](Writer& record, const Profile& profile) {
        addValueType(record, 1, 1);
        for (const auto* sample : profile.samples) {
            Writer row(record, 2);
            row.add_uint32(1, used.stacks[sample->stack]);
            if (sample->span) {
                const auto [known, isNew] = linkNumbers.try_emplace(sample->span, links.size() + 1);
                if (isNew)
                    links.push_back(sample->span);
                row.add_uint64(3, known->second);
            }
            row.add_packed_int64(4, &sample->cpuNs, &sample->cpuNs + 1);
            row.add_packed_sfixed64(5, &sample->timeNs, &sample->timeNs + 1);
        }
        const auto startNs = profile.window->samples.front().timeNs;
        record.add_sfixed64(3, startNs);
        record.add_int64(4, profile.window->samples.back().timeNs + 1 - startNs);
        addValueType(record, 5, 1);
        record.add_int64(6, kPeriodNs);
    });
    {
        Writer dictionary(request, 2);
        for (const std::uint32_t table : {1, 2, 3, 4, 6, 7})
            dictionary.add_string(table, ""); // Entry 0 of each is empty.
        addCodeTables(dictionary, simulation, used, entries);
        for (const auto* span : links) {
            Writer link(dictionary, 4);
            link.add_bytes(1, toBytes(span->trace));
            link.add_bytes(2, toBytes(span->id));
        }
    }
    return bytes;
}

std::string tracesRequest(std::span<const Window> windows) {
    std::string bytes;
    Writer request(bytes);
    addByProcess(request, spansByProcess(windows), [](Writer& record, const Span* span) {
        record.add_bytes(1, toBytes(span->trace));
        record.add_bytes(2, toBytes(span->id));
        if (span->parent != SpanId{})
            record.add_bytes(4, toBytes(span->parent));
        record.add_string(5, span->name);
        record.add_enum(6, span->parent != SpanId{} ? 1 : 2);
        record.add_sfixed64(7, span->startNs);
        record.add_sfixed64(8, span->endNs);
        addAttribute(record, 9, "http.route", span->route);
        addAttribute(record, 9, "app.request.id", requestIdOf(*span));
    });
    return bytes;
}

std::string tracesJsonLine(const Window& window) {
    const auto attribute = [](std::string_view key, std::string_view text) {
        return fmt::format(R"({{"key":"{}","value":{{"stringValue":"{}"}}}})", key, text);
    };
    std::vector<std::string> groups;
    for (const auto& [process, spans] : spansByProcess({&window, 1})) {
        std::vector<std::string> records;
        for (const auto* span : spans)
            records.push_back(fmt::format(
                R"({{"traceId":"{}","spanId":"{}","parentSpanId":"{}","name":"{}","kind":{},)"
                R"("startTimeUnixNano":"{}","endTimeUnixNano":"{}","attributes":[{},{}],)"
                R"("status":{{}}}})",
                toHex(span->trace), toHex(span->id),
                span->parent != SpanId{} ? toHex(span->parent) : "", span->name,
                span->parent != SpanId{} ? 1 : 2, span->startNs, span->endNs,
                attribute("http.route", span->route),
                attribute("app.request.id", requestIdOf(*span))));
        groups.push_back(fmt::format(
            R"({{"resource":{{"attributes":[{},{}]}},"scopeSpans":[{{"scope":{{"name":"load"}},)"
            R"("spans":[{}]}}]}})",
            attribute("service.name", kServices[process.service]),
            attribute("service.version", kVersions[process.version]), fmt::join(records, ",")));
    }
    return fmt::format("{{\"resourceSpans\":[{}]}}\n", fmt::join(groups, ","));
}

std::string perfScript(const Simulation& simulation, const Window& window) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (const auto& sample : window.samples) {
        const auto* service = kServices[sample.process.service];
        fmt::format_to(out, "{} {} {:.6f}: {} cpu-clock:\n", service, 1000 + sample.process.service,
                       static_cast<double>(sample.timeNs - kStartNs) / 1e9, sample.cpuNs);
        for (const auto location : std::views::reverse(simulation.stacks()[sample.stack]))
            for (const auto function : simulation.locations()[location].functions)
                fmt::format_to(out, "\t{:16x} {}+0x{:x} (/usr/bin/{})\n", 0x400000 + 64 * location,
                               simulation.functions()[function].name, location % 3 * 64, service);
        text += '\n';
    }
    return text;
}

std::uint64_t PprofEncoder::addString(std::string text) {
    strings_.push_back(std::move(text));
    return strings_.size() - 1;
}

std::string PprofEncoder::samples(const Window& window) {
    ++windows_;
    const auto firstLabel = strings_.size();
    for (const auto& span : window.spans)
        addString(toHex(span.id));
    std::string bytes;
    Writer profile(bytes);
    for (const auto& sample : window.samples) {
        Writer row(profile, 2);
        {
            protozero::packed_field_uint32 leafFirst(row, 1);
            for (const auto location : std::views::reverse(simulation_.stacks()[sample.stack]))
                leafFirst.add_element(location + 1);
        }
        const std::array<std::int64_t, 2> values{1, sample.cpuNs};
        row.add_packed_int64(2, values.begin(), values.end());
        if (sample.span) {
            Writer label(row, 3);
            label.add_uint64(1, 5);
            label.add_uint64(2, firstLabel + (sample.span - window.spans.data()));
        }
    }
    return bytes;
}

std::string PprofEncoder::finish() {
    UsedCode used(simulation_);
    for (std::uint32_t stack = 0; stack < simulation_.stacks().size(); ++stack)
        used.use(simulation_, stack);
    std::string bytes;
    Writer profile(bytes);
    addValueType(profile, 1, 1);
    addValueType(profile, 1, 3);
    {
        Writer mapping(profile, 3);
        mapping.add_uint64(1, 1);
        mapping.add_uint64(3, std::uint64_t{1} << 32);
        mapping.add_uint64(5, 6);
        for (const std::uint32_t hasSymbols : {7, 8, 9, 10})
            mapping.add_bool(hasSymbols, true);
    }
    for (const auto id : used.locations.number()) {
        Writer location(profile, 4);
        location.add_uint32(1, id + 1);
        location.add_uint32(2, 1);
        location.add_uint32(3, 0x400000 + 64 * id);
        for (const auto function : simulation_.locations()[id].functions) {
            Writer line(location, 4);
            line.add_uint32(1, function + 1);
            line.add_int64(2, simulation_.locations()[id].line);
        }
    }
    absl::flat_hash_map<std::string_view, std::uint64_t> files;
    for (const auto id : used.functions.number()) {
        const auto& [name, file] = simulation_.functions()[id];
        const auto [known, isNew] = files.try_emplace(file);
        if (isNew)
            known->second = addString(file);
        Writer function(profile, 5);
        function.add_uint32(1, id + 1);
        function.add_uint64(2, addString(name));
        function.add_uint64(3, strings_.size() - 1);
        function.add_uint64(4, known->second);
    }
    for (const auto& text : strings_)
        profile.add_string(6, text);
    profile.add_int64(9, kStartNs);
    profile.add_int64(10, windows_ * kWindowNs);
    addValueType(profile, 11, 3);
    profile.add_int64(12, kPeriodNs);
    return bytes;
}

} // namespace spanfire::load
