#include "model/query/samples/function_identity.h"

#include "model/base/text.h"
#include "model/query/samples/sample_types.h"
#include "model/symbols/function_name.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>

namespace spanfire::query {
namespace {

using data::FunctionId;
using data::StackId;

struct NamedEntry {
    FunctionId function{};
    std::string_view plain;    ///< What the entries of one function have in common.
    std::string_view unlisted; ///< Of a mangled name: `plain` without its parameters.
    bool isUnreadable = false; ///< The stored name is mangled or has a hash.
};

/// The entries that have one plain name and one source file.
struct Definition {
    std::string path;
    std::vector<FunctionId> entries;
    std::vector<std::uint32_t> builds; ///< The profiles that hold it; a diff's base counts apart.
};

/// A name that comes with several source files.
struct SharedName {
    std::string_view name;
    std::vector<Definition> definitions;
    std::vector<FunctionId> unplaced; ///< Entries that name no source file.
};

std::string_view lastComponents(std::string_view path, std::size_t count) {
    auto start = path.size();
    for (; count > 0 && start != path.npos; --count)
        start = start == 0 ? path.npos : path.rfind('/', start - 1);
    return path.substr(start + 1);
}

std::string normalSourcePath(std::string_view file) {
    std::string path(file);
    std::ranges::replace(path, '\\', '/');
    return std::filesystem::path(path).lexically_normal().generic_string();
}

std::string_view fileStem(std::string_view path) {
    return baseName(path).substr(0, baseName(path).rfind('.'));
}

/// C++, Rust and Go allow one definition of a qualified name. Its lines may still lie in many
/// files, since some profilers give inlined code its own file and its caller's name.
bool isUniqueByLanguage(std::string_view name, std::string_view file) {
    if (file.ends_with(".go") || file.ends_with(".s"))
        return name.find('.') != name.npos;
    return name.find("::") != name.npos && name.find("(anonymous namespace)") == name.npos;
}

bool meetInOneBuild(const std::vector<const Definition*>& definitions) {
    std::vector<std::uint32_t> builds;
    for (const auto* definition : definitions)
        builds.insert(builds.end(), definition->builds.begin(), definition->builds.end());
    std::ranges::sort(builds);
    return std::ranges::adjacent_find(builds) != builds.end();
}

/// The definitions of each function, by the shortest ending of their paths that tells it apart.
std::map<std::string_view, std::vector<const Definition*>> byPathEnding(const SharedName& shared) {
    std::vector<const Definition*> all;
    all.reserve(shared.definitions.size());
    for (const auto& definition : shared.definitions)
        all.push_back(&definition);
    // A name with a package or a class says enough: between builds it moved to another file.
    if (shared.name.find('.') != shared.name.npos && !meetInOneBuild(all))
        return {{"", all}};
    std::map<std::string_view, std::vector<const Definition*>> settled;
    for (std::size_t depth = 1; !all.empty(); ++depth) {
        std::map<std::string_view, std::vector<const Definition*>> groups;
        for (const auto* definition : std::exchange(all, {}))
            groups[lastComponents(definition->path, depth)].push_back(definition);
        for (auto& [ending, group] : groups) {
            if (meetInOneBuild(group))
                all.insert(all.end(), group.begin(), group.end());
            else
                settled.emplace(ending, std::move(group));
        }
    }
    return settled;
}

/// Whether more profiles could still tell two of the definitions apart.
bool mayComeApart(const SharedName& shared) {
    return byPathEnding(shared).size() < shared.definitions.size();
}

class FunctionIdentifier {
public:
    FunctionIdentifier(const store::Snapshot& snapshot, std::deque<std::string>& madeNames)
        : snapshot_(snapshot), dictionary_(snapshot.dictionary), madeNames_(madeNames) {
        result_.byEntry.assign(dictionary_.count<FunctionId>(), FunctionIdentities::kNone);
    }

    FunctionIdentities run() && {
        auto entries = namedEntries();
        omitNeedlessParameters(entries);
        // Chains each entry to the next one with the same name.
        absl::flat_hash_map<std::string_view, std::size_t> lastOfName(entries.size());
        std::vector<std::size_t> next(entries.size());
        std::vector<std::size_t> firsts;
        for (std::size_t at = 0; at < entries.size(); ++at) {
            if (const auto [last, isNew] = lastOfName.try_emplace(entries[at].plain, at); isNew)
                firsts.push_back(at);
            else
                next[std::exchange(last->second, at)] = at;
        }
        std::vector<NamedEntry> namesakes;
        for (const auto first : firsts) {
            namesakes.assign(1, entries[first]);
            for (auto at = next[first]; at != 0; at = next[at])
                namesakes.push_back(entries[at]);
            identify(namesakes);
        }
        if (std::ranges::any_of(shared_, mayComeApart))
            findBuilds();
        for (const auto& shared : shared_)
            tellApart(shared);
        return std::move(result_);
    }

private:
    std::string_view fileOf(FunctionId entry) const { return dictionary_[dictionary_[entry].file]; }
    std::string_view keep(std::string text) { return madeNames_.emplace_back(std::move(text)); }

    std::vector<NamedEntry> namedEntries() {
        std::vector<bool> used(result_.byEntry.size());
        for (const auto& location : dictionary_.table<data::LocationId>().items)
            for (const auto& line : dictionary_[location.lines])
                used[raw(line.function)] = true;
        std::vector<NamedEntry> entries;
        for (std::uint32_t at = 0; at < used.size(); ++at) {
            const auto stored = storedName(dictionary_, FunctionId{at});
            if (!used[at] || stored.empty())
                continue;
            const auto unmarked = symbols::withoutCompilerMarks(stored);
            NamedEntry entry{FunctionId{at}, symbols::withoutRustHash(unmarked)};
            if (auto listed = symbols::demangled(unmarked, symbols::Parameters::Listed)) {
                entry.unlisted = keep(
                    symbols::demangled(unmarked, symbols::Parameters::Omitted).value_or(*listed));
                entry.plain = keep(*std::move(listed));
            }
            entry.isUnreadable = entry.plain != unmarked;
            entries.push_back(entry);
        }
        return entries;
    }

    /// Drops parameter lists, as pprof and perf do. They stay on overloads, and where another
    /// profile spells them out.
    static void omitNeedlessParameters(std::vector<NamedEntry>& entries) {
        absl::flat_hash_map<std::string_view, absl::flat_hash_set<std::string_view>> overloads;
        for (const auto& entry : entries)
            if (!entry.unlisted.empty())
                overloads[entry.unlisted].insert(entry.plain);
        if (overloads.empty())
            return;
        absl::flat_hash_set<std::string_view> speltOut;
        for (const auto& entry : entries)
            if (entry.unlisted.empty())
                speltOut.insert(entry.plain);
        for (auto& entry : entries)
            if (!entry.unlisted.empty() && overloads[entry.unlisted].size() == 1 &&
                !speltOut.contains(entry.plain))
                entry.plain = entry.unlisted;
    }

    std::uint32_t add(const FunctionIdentities::Identity& identity) {
        result_.all.push_back(identity);
        return static_cast<std::uint32_t>(result_.all.size() - 1);
    }

    void identify(const std::vector<NamedEntry>& namesakes) {
        const auto& first = namesakes.front();
        // A function that has one readable spelling keeps it, as other tools show it.
        const auto stored = storedName(dictionary_, first.function);
        const bool keepsSpelling = std::ranges::all_of(namesakes, [&](const auto& each) {
            return !each.isUnreadable && storedName(dictionary_, each.function) == stored;
        });
        SharedName shared{keepsSpelling ? stored : first.plain};
        const bool inOneFile = std::ranges::all_of(namesakes, [&](const auto& each) {
            return fileOf(each.function) == fileOf(first.function);
        });
        if (!inOneFile && std::ranges::none_of(namesakes, [&](const auto& each) {
                return isUniqueByLanguage(each.plain, fileOf(each.function));
            })) {
            std::map<std::string, std::vector<FunctionId>> byPath;
            for (const auto& each : namesakes) {
                const auto file = fileOf(each.function);
                (isSourceFile(file) ? byPath[normalSourcePath(file)] : shared.unplaced)
                    .push_back(each.function);
            }
            for (auto& [path, entries] : byPath)
                shared.definitions.push_back({path, std::move(entries)});
        }
        if (shared.definitions.size() > 1)
            return shared_.push_back(std::move(shared));
        const auto identity = add({shared.name, shared.name});
        for (const auto& each : namesakes)
            result_.byEntry[raw(each.function)] = identity;
    }

    /// Visits only those nodes of the stack tree that hold a function with a shared name.
    void findBuilds() {
        std::vector<Definition*> definitionOf(result_.byEntry.size());
        for (auto& shared : shared_)
            for (auto& definition : shared.definitions)
                for (const auto entry : definition.entries)
                    definitionOf[raw(entry)] = &definition;
        std::vector<bool> holdsOne;
        for (const auto& location : dictionary_.table<data::LocationId>().items)
            holdsOne.push_back(std::ranges::any_of(dictionary_[location.lines], [&](auto& line) {
                return definitionOf[raw(line.function)] != nullptr;
            }));
        std::vector<StackId> nearest(dictionary_.count<StackId>());
        for (std::uint32_t at = 1; at < nearest.size(); ++at) {
            const auto& node = dictionary_[StackId{at}];
            nearest[at] = holdsOne[raw(node.location)] ? StackId{at} : nearest[raw(node.parent)];
        }

        std::vector<std::uint32_t> seenIn(nearest.size());
        const auto visit = [&](StackId stack, std::uint32_t build) {
            for (auto node = nearest[raw(stack)];
                 node != StackId{} && std::exchange(seenIn[raw(node)], build) != build;
                 node = nearest[raw(dictionary_[node].parent)])
                for (const auto& line : dictionary_[dictionary_[dictionary_[node].location].lines])
                    if (auto* definition = definitionOf[raw(line.function)];
                        definition &&
                        (definition->builds.empty() || definition->builds.back() != build))
                        definition->builds.push_back(build);
        };
        std::uint32_t build = 0;
        for (std::uint32_t at = 0; at < snapshot_.profiles.size(); ++at) {
            const auto& stored = snapshot_.profiles[at];
            if (!stored.isWithinBounds && !snapshot_.extent.allProfiles)
                continue;
            const bool isDiff = stored.profile->summary.holdsDiffBase;
            for (const bool base : {false, true}) {
                ++build;
                for (store::SampleCursor rows(snapshot_, at); (isDiff || !base) && rows.next();)
                    if (!isDiff || data::marksDiffBase(dictionary_, rows.labels()) == base)
                        visit(rows.stack(), build);
            }
            // Namesakes mostly meet in the first profiles, and the rest need not be read.
            if (std::has_single_bit(at + 1) && std::ranges::none_of(shared_, mayComeApart))
                return;
        }
    }

    void tellApart(const SharedName& shared) {
        constexpr auto kNone = FunctionIdentities::kNone;
        const auto functions = byPathEnding(shared);
        // An entry that names a header goes by its first line, or by db.h belonging to db.c.
        std::map<std::int64_t, std::uint32_t> byStartLine;
        std::map<std::string_view, std::uint32_t> byStem;
        const auto claim = [](auto& owners, const auto& key, std::uint32_t identity) {
            if (auto& owner = owners.try_emplace(key, identity).first->second; owner != identity)
                owner = kNone;
        };
        const bool isUncertain = functions.size() < shared.definitions.size();
        auto others = kNone;
        for (const auto& [ending, definitions] : functions) {
            const auto identity =
                add({shared.name,
                     functions.size() == 1 ? shared.name
                                           : keep(fmt::format("{} ({})", shared.name, ending)),
                     isUncertain});
            others = functions.size() == 1 ? identity : kNone;
            for (const auto* definition : definitions)
                for (const auto entry : definition->entries) {
                    result_.byEntry[raw(entry)] = identity;
                    claim(byStem, fileStem(definition->path), identity);
                    if (const auto line = dictionary_[entry].startLine; line > 0)
                        claim(byStartLine, line, identity);
                }
        }
        const auto ownerIn = [](const auto& owners, const auto& key) {
            const auto found = owners.find(key);
            return found == owners.end() ? std::uint32_t{kNone} : found->second;
        };
        for (const auto entry : shared.unplaced) {
            auto identity = ownerIn(byStartLine, dictionary_[entry].startLine);
            if (identity == kNone)
                identity = ownerIn(byStem, fileStem(fileOf(entry)));
            if (identity == kNone && others == kNone)
                others = add({shared.name, shared.name, isUncertain});
            result_.byEntry[raw(entry)] = identity != kNone ? identity : others;
        }
    }

    const store::Snapshot& snapshot_;
    const data::Dictionary& dictionary_;
    std::deque<std::string>& madeNames_;
    std::vector<SharedName> shared_;
    FunctionIdentities result_;
};

} // namespace

FunctionIdentities identifyFunctions(const store::Snapshot& snapshot,
                                     std::deque<std::string>& madeNames) {
    return FunctionIdentifier(snapshot, madeNames).run();
}

std::string_view storedName(const data::Dictionary& dictionary, data::FunctionId function) {
    const auto& entry = dictionary[function];
    return dictionary[entry.name != data::StringId{} ? entry.name : entry.systemName];
}

bool isSourceFile(std::string_view path) {
    constexpr std::string_view kPlaceholders[] = {
        "", "?", "??", "unknown", "<unknown>", "[unknown]", "<autogenerated>", "<built-in>"};
    constexpr std::string_view kHeaders[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".inl",
                                             ".inc", ".ipp", ".tcc", ".tpp", ".def", ".cuh"};
    const auto name = baseName(path);
    const auto dot = name.rfind('.');
    if (dot == name.npos) // C++'s own headers have no ending.
        return std::ranges::count(kPlaceholders, name) == 0 && path.find("/include/") == path.npos;
    return std::ranges::count(kHeaders, name.substr(dot)) == 0;
}

} // namespace spanfire::query
