#include "model/symbols/symbolize.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/data/dictionary_builder.h"
#include "model/symbols/binary.h"
#include "model/symbols/binary_search.h"

#include <algorithm>
#include <map>

namespace spanfire::symbols {
namespace {

BuildId buildIdOf(const data::Dictionary& dictionary, const data::Mapping& mapping) {
    if (mapping.buildId != data::StringId{})
        return {lowerCase(dictionary[mapping.buildId])};
    const auto* hash =
        data::findAttribute(dictionary, mapping.attributes, "process.executable.build_id.htlhash");
    return {hash ? lowerCase(dictionary[hash->value.text]) : "", true};
}

/// Some producers give a native frame a line whose function is empty.
bool isBare(const data::Dictionary& dictionary, const data::Location& location) {
    return location.mapping != data::MappingId{} &&
           std::ranges::all_of(dictionary[location.lines], [](const data::Line& line) {
               return line.function == data::FunctionId{};
           });
}

/// The eBPF profiler, which marks its frames with their type, sends the binary's own addresses.
std::uint64_t addressIn(const Binary& binary, const data::Dictionary& dictionary,
                        const data::Location& location) {
    const auto& mapping = dictionary[location.mapping];
    if (data::findAttribute(dictionary, location.attributes, "profile.frame.type") ||
        location.address < mapping.memoryStart || location.address >= mapping.memoryLimit)
        return location.address;
    return binary.addressOf(location.address - mapping.memoryStart, mapping.fileOffset);
}

data::LinesId internLines(data::DictionaryBuilder& builder,
                          const std::vector<SourceFrame>& frames) {
    std::vector<data::Line> lines;
    lines.reserve(frames.size());
    for (const auto& frame : frames)
        lines.push_back({builder.intern(data::Function{
                             builder.intern(frame.name), builder.intern(frame.systemName),
                             builder.intern(frame.file), frame.startLine}),
                         frame.line});
    return builder.intern(lines);
}

} // namespace

bool canGainSymbols(const data::Dictionary& dictionary) {
    return std::ranges::any_of(dictionary.table<data::LocationId>().items, [&](auto& location) {
        return isBare(dictionary, location) &&
               !buildIdOf(dictionary, dictionary[location.mapping]).hex.empty();
    });
}

Symbolized symbolize(const data::Dictionary& dictionary, const std::vector<std::string>& folders,
                     std::stop_token stop) {
    std::map<BuildId, std::vector<data::LocationId>> wanted;
    for (std::uint32_t at = 0; at < dictionary.count<data::LocationId>(); ++at)
        if (const auto& location = dictionary[data::LocationId{at}]; isBare(dictionary, location))
            if (auto id = buildIdOf(dictionary, dictionary[location.mapping]); !id.hex.empty())
                wanted[id].push_back(data::LocationId{at});

    Symbolized result{{.source = {"symbols", "elf"}}};
    const BinarySearch search(folders, result.errors, stop);
    std::optional<data::DictionaryBuilder> builder;
    for (const auto& [id, locations] : wanted) {
        const auto binary = stop.stop_requested() ? nullptr : Binary::open(search.find(id));
        if (!binary)
            continue;
        if (!builder)
            builder.emplace(dictionary);
        for (const auto location : locations)
            if (const auto frames =
                    binary->framesAt(addressIn(*binary, dictionary, dictionary[location]));
                !frames.empty())
                result.batch.symbols.push_back({location, internLines(*builder, frames)});
    }
    if (builder)
        result.batch.dictionary = builder->dictionary();
    return result;
}

std::vector<MissingBinary> missingBinaries(const data::Dictionary& dictionary) {
    std::map<data::MappingId, std::int64_t> byMapping;
    for (const auto& location : dictionary.table<data::LocationId>().items)
        if (isBare(dictionary, location))
            ++byMapping[location.mapping];
    std::map<std::pair<std::string, std::string>, std::int64_t> byBuild;
    for (const auto& [id, count] : byMapping)
        if (const auto file = dictionary[dictionary[id].file]; !file.empty())
            byBuild[{std::string(file), buildIdOf(dictionary, dictionary[id]).hex}] += count;
    std::vector<MissingBinary> missing;
    missing.reserve(byBuild.size());
    for (const auto& [build, count] : byBuild)
        missing.push_back({build.first, build.second, count});
    std::ranges::stable_sort(missing, std::greater(), &MissingBinary::addresses);
    return missing;
}

} // namespace spanfire::symbols
