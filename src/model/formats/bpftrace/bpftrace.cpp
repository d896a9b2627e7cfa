#include "model/formats/bpftrace/bpftrace.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/lines.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

namespace spanfire::formats::bpftrace {
namespace {

using namespace data;

/// A Ctrl+C in a terminal leaves its mark in front of the next line.
std::string_view withoutInterrupt(std::string_view line) {
    return trim(line.substr(line.starts_with("^C") ? 2 : 0));
}

/// The "bytes" of "@bytes[...". None for a line that starts no entry of a map.
std::optional<std::string_view> mapNameOf(std::string_view line) {
    const auto open = line.find('[');
    if (!line.starts_with('@') || open == line.npos)
        return std::nullopt;
    const auto name = line.substr(1, open - 1);
    const auto isOfName = [](char each) { return absl::ascii_isalnum(each) || each == '_'; };
    return std::ranges::all_of(name, isOfName) ? std::optional(name) : std::nullopt;
}

/// bpftrace does not say which stack of a key is the kernel's, but those start in few places.
bool isKernelEntry(std::string_view function) {
    constexpr std::string_view kStarts[] = {
        "entry_SYS",         "asm_",           "ret_from_fork",       "el0t_", "el0_",
        "secondary_startup", "common_startup", "__secondary_switched"};
    return std::ranges::any_of(kStarts, [&](auto start) { return function.starts_with(start); });
}

/// An entry takes several lines if its key has stacks, each of them leaf first:
///
///     @[
///         vfs_read+5
///         entry_SYSCALL_64+99
///     ,
///         read+18
///         main+40
///     , shop]: 7
class MapReader {
public:
    bool isInEntry() const { return entry_.has_value(); }

    void startEntry(std::string_view name, std::string_view line) {
        entry_ = Entry{std::string(name)};
        addKeys(line.substr(name.size() + 2));
    }

    void continueEntry(std::string_view line) {
        if (line.starts_with(',') || line.starts_with("]:"))
            addKeys(line);
        else
            addFrame(line);
    }

    void finish(ReadContext& context) {
        Batch batch{.dictionary = builder_.dictionary()};
        for (auto& [name, map] : maps_)
            if (map.hasStacks)
                batch.profiles.push_back(std::move(map.profile));
            else
                context.warn(fmt::format("the map @{} has no stacks, and was left out", name));
        if (hasRepeats_)
            context.warn("a map was printed more than once, and its values were added up; that is "
                         "right only if it was cleared each time");
        if (!batch.profiles.empty())
            context.emit("bpftrace", std::move(batch));
    }

private:
    struct Frame {
        std::string function;
        std::string binary;
    };

    struct Entry {
        std::string map;
        std::string otherKeys;
        std::vector<std::vector<Frame>> stacks;
        bool isInStack = false;
    };

    struct Map {
        Profile profile;
        bool hasStacks = false;
        std::int64_t lastValue = INT64_MIN;
    };

    void addKeys(std::string_view text) {
        const auto close = text.rfind("]:");
        auto keys = text.substr(0, close);
        keys.remove_prefix(std::min(keys.find_first_not_of(", "), keys.size()));
        keys = keys.substr(0, keys.find_last_not_of(", ") + 1);
        entry_->isInStack = false;
        if (!keys.empty())
            entry_->otherKeys.append(entry_->otherKeys.empty() ? "" : ", ").append(keys);
        if (close != text.npos)
            endEntry(*std::exchange(entry_, std::nullopt), trim(text.substr(close + 2)));
    }

    /// "main+40", "0x55d0", or in the style of perf "55d0 main+40 (/usr/bin/shop)".
    void addFrame(std::string_view text) {
        std::string_view binary;
        if (auto rest = text; parseHex(takeWord(rest)) && !rest.empty()) {
            text = trim(rest);
            if (const auto open = text.rfind(" ("); open != text.npos && text.ends_with(')')) {
                binary = text.substr(open + 2, text.size() - open - 3);
                text = text.substr(0, open);
            }
        }
        if (!std::exchange(entry_->isInStack, true))
            entry_->stacks.emplace_back();
        entry_->stacks.back().push_back({std::string(withoutOffset(text)), std::string(binary)});
    }

    void endEntry(Entry entry, std::string_view text) {
        const auto value = parseInt<std::int64_t>(text);
        if (!value && !entry.stacks.empty())
            malformed("expected one number for the stack, as count() and sum() give, found {}",
                      text.empty() ? "a histogram" : excerpt(text));
        const auto [known, isNew] = maps_.try_emplace(entry.map);
        auto& map = known->second;
        if (isNew)
            map.profile = newProfile(
                builder_, {{entry.map.empty() ? "samples" : std::string_view(entry.map), "count"}});
        if (!value)
            return;
        const auto isKernel = [](const auto& stack) {
            return isKernelEntry(stack.back().function);
        };
        std::ranges::stable_partition(entry.stacks, isKernel);
        std::vector<LocationId> leafFirst;
        for (const auto& stack : entry.stacks)
            for (const auto& [function, binary] : stack)
                leafFirst.push_back(
                    frameInBinary(builder_, function, binary, isKernel(stack) ? "kernel" : ""));
        Row row{builder_.stack(leafFirst)};
        if (!entry.otherKeys.empty()) {
            auto key = builder_.attribute("key", entry.otherKeys);
            row.attributes = builder_.attributes({&key, 1});
        }
        addRow(map.profile, row, {*value});
        map.hasStacks |= !leafFirst.empty();
        // A map is printed in the order of its values.
        hasRepeats_ |= map.hasStacks && *value < std::exchange(map.lastValue, *value);
    }

    DictionaryBuilder builder_;
    std::map<std::string, Map> maps_;
    std::optional<Entry> entry_;
    bool hasRepeats_ = false;
};

} // namespace

bool recognize(std::string_view head) {
    const auto lines = firstLines(head, SIZE_MAX);
    for (std::size_t at = 0; at + 1 < lines.size(); ++at)
        if (const auto line = withoutInterrupt(lines[at]);
            mapNameOf(line) && (line.ends_with('[') || line.ends_with(',')))
            return true;
    return false;
}

void read(Input& input, ReadContext& context) {
    MapReader reader;
    Lines lines(input);
    while (const auto next = lines.next()) {
        const auto line = withoutInterrupt(*next);
        const auto name = mapNameOf(line);
        if (name && reader.isInEntry())
            context.record("line", lines.number(),
                           [] { malformed("the entry before it has no value"); });
        if (line.starts_with("Lost ") && line.ends_with(" events"))
            context.warn("bpftrace said: " + printable(line));
        else if (name)
            context.record("line", lines.number(), [&] { reader.startEntry(*name, line); });
        else if (reader.isInEntry() && !line.empty())
            context.record("line", lines.number(), [&] { reader.continueEntry(line); });
    }
    if (reader.isInEntry())
        context.warn("the last entry is cut short, and was left out; bpftrace prints the largest "
                     "values last");
    lines.warnOfStrayBytes(context);
    reader.finish(context);
}

} // namespace spanfire::formats::bpftrace
