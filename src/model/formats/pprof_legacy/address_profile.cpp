#include "model/formats/pprof_legacy/address_profile.h"

#include "model/base/text.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace spanfire::formats::pprof_legacy {
namespace {

using namespace data;

class MemoryMap {
public:
    explicit MemoryMap(DictionaryBuilder& builder) : builder_(builder) {}

    /// A line of /proc/PID/maps, or "start-limit: file (@offset) build-id". Only code is kept.
    std::optional<MappingId> add(std::string_view line) {
        if (trim(line).starts_with("build="))
            binary_ = trim(line).substr(std::string_view("build=").size());
        auto range = takeWord(line);
        const bool brief = range.ends_with(':');
        range.remove_suffix(brief ? 1 : 0);
        const auto dash = range.find('-');
        const auto start = parseHex(range.substr(0, dash));
        const auto limit = parseHex(range.substr(dash + 1));
        if (dash == range.npos || !start || !limit)
            return std::nullopt;
        Mapping mapping{.memoryStart = *start, .memoryLimit = *limit};
        if (brief)
            readBrief(line, mapping);
        else if (!readProcMaps(line, mapping))
            return std::nullopt;
        return byLimit_[*limit] = builder_.intern(mapping);
    }

    MappingId find(std::uint64_t address) const {
        const auto found = byLimit_.upper_bound(address);
        const bool inside =
            found != byLimit_.end() && builder_.dictionary()[found->second].memoryStart <= address;
        return inside ? found->second : MappingId{};
    }

private:
    StringId file(std::string_view name) {
        return builder_.intern(name == "$build" ? binary_ : name);
    }

    void readBrief(std::string_view rest, Mapping& mapping) {
        mapping.file = file(takeWord(rest));
        auto word = takeWord(rest);
        if (word.starts_with("(@") && word.ends_with(')')) {
            mapping.fileOffset = parseHex(word.substr(2, word.size() - 3)).value_or(0);
            word = takeWord(rest);
        }
        mapping.buildId = builder_.intern(word);
    }

    bool readProcMaps(std::string_view rest, Mapping& mapping) {
        if (takeWord(rest).find('x') == rest.npos)
            return false;
        mapping.fileOffset = parseHex(takeWord(rest)).value_or(0);
        takeWord(rest); // The device,
        takeWord(rest); // and the inode.
        mapping.file = file(trim(rest));
        return true;
    }

    DictionaryBuilder& builder_;
    std::map<std::uint64_t, MappingId> byLimit_;
    std::string binary_;
};

/// The ways into an allocator that is linked into the program. Queries cut a stack at the first of
/// these, once its frames have names.
constexpr std::string_view kAllocatorEntries =
    R"((tc_|je_|_rjem_|__libc_)?(malloc|calloc|realloc|valloc|pvalloc|memalign|posix_memalign|)"
    R"(aligned_alloc|mallocx|rallocx)|tc_new(array)?(_aligned)?(_nothrow)?|tcmalloc::.*|)"
    R"(operator new(\[\])?)";

bool isAllocatorLibrary(std::string_view path) {
    return baseName(path).starts_with("libjemalloc") || baseName(path).starts_with("libtcmalloc");
}

/// A shared allocator is known by its file, so its frames can go even if it has no symbols.
void dropAllocatorFrames(const Dictionary& dictionary, std::vector<LocationId>& leafFirst) {
    const auto caller = std::ranges::find_if_not(leafFirst, [&](LocationId location) {
        return isAllocatorLibrary(dictionary[dictionary[dictionary[location].mapping].file]);
    });
    if (caller != leafFirst.end())
        leafFirst.erase(leafFirst.begin(), caller);
}

} // namespace

void AddressProfile::setPeriod(TypeName type, std::int64_t period) {
    profile.periodType = {builder.intern(type.type), builder.intern(type.unit)};
    profile.period = period;
}

void AddressProfile::finish(Lines& lines, ReadContext& context) {
    MemoryMap map(builder);
    while (const auto line = lines.next())
        if (const auto mapping = map.add(*line))
            profile.mappings.push_back(*mapping);
    const bool isHeap = builder.dictionary()[profile.periodType.type] == "space";
    absl::flat_hash_map<std::uint64_t, LocationId> locations;
    for (auto& [values, addresses, named, attributes] : samples) {
        if (isHeap && named.empty())
            profile.dropFrames = builder.intern(kAllocatorEntries);
        if (named.empty())
            for (const auto address : addresses) {
                const auto [known, isNew] = locations.try_emplace(address);
                if (isNew)
                    known->second = builder.intern(Location{map.find(address), address});
                named.push_back(known->second);
            }
        if (isHeap)
            dropAllocatorFrames(builder.dictionary(), named);
        addRow(profile, {builder.stack(named), attributes},
               {values[0], values[1], values[2], values[3]});
    }
    context.emit("pprof-legacy", batchOf(builder, std::move(profile)));
}

} // namespace spanfire::formats::pprof_legacy
