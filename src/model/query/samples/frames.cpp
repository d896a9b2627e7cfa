#include "model/query/samples/frames.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/samples/function_identity.h"

#include <fmt/core.h>

#include <ranges>

namespace spanfire::query {
namespace {

FrameKind kindOf(const data::Dictionary& dictionary, const data::Location& location) {
    if (const auto* type =
            data::findAttribute(dictionary, location.attributes, "profile.frame.type")) {
        const auto name = dictionary[type->value.text];
        return name == "kernel"                                     ? FrameKind::Kernel
               : name == "native" || name == "go" || name == "rust" ? FrameKind::Native
                                                                    : FrameKind::Runtime;
    }
    const auto file = dictionary[dictionary[location.mapping].file];
    if (file.starts_with("[kernel") || file.ends_with(".ko") || baseName(file) == "vmlinux")
        return FrameKind::Kernel;
    return location.lines == data::LinesId{} && location.mapping != data::MappingId{}
               ? FrameKind::Native
               : FrameKind::Unknown;
}

bool describesBetter(const data::Dictionary& dictionary, data::FunctionId one,
                     data::FunctionId other) {
    const auto place = [&](data::FunctionId id) {
        const auto file = dictionary[dictionary[id].file];
        return std::tuple(!isSourceFile(file), file.empty(), file, dictionary[id].startLine);
    };
    return place(one) < place(other);
}

/// The address as an offset in its file, which is the same wherever the library was loaded. Some
/// producers already send the offset.
std::uint64_t offsetIn(const data::Mapping& mapping, std::uint64_t address) {
    const bool isMapped = mapping.memoryStart <= address && address < mapping.memoryLimit;
    return isMapped ? address - mapping.memoryStart + mapping.fileOffset : address;
}

} // namespace

Frames::Frames(const store::Snapshot& snapshot)
    : frames_{{.name = "all", .label = "all"}}, bounds_{0} {
    const auto& dictionary = snapshot.dictionary;
    const auto identities = identifyFunctions(snapshot, madeNames_);
    frames_.reserve(identities.all.size() + 1);
    byKey_.reserve(identities.all.size());
    for (const auto& each : identities.all) {
        addKey(each.label, FrameId{static_cast<std::uint32_t>(frames_.size())});
        frames_.push_back(
            {.name = each.name, .label = each.label, .isUncertain = each.isUncertain});
    }
    std::vector<bool> seen(identities.byEntry.size());
    for (const auto& location : dictionary.table<data::LocationId>().items) {
        const auto kind = kindOf(dictionary, location);
        for (const auto& line : std::views::reverse(dictionary[location.lines])) {
            const auto identity = identities.byEntry[raw(line.function)];
            if (identity == FunctionIdentities::kNone) {
                byLocation_.push_back(addUnsymbolized(location, kind, dictionary));
                continue;
            }
            const auto id = byLocation_.emplace_back(FrameId{identity + 1});
            if (seen[raw(line.function)])
                continue;
            seen[raw(line.function)] = true;
            auto& frame = frames_[raw(id)];
            if (frame.function == data::FunctionId{} ||
                describesBetter(dictionary, line.function, frame.function)) {
                frame.file = dictionary[dictionary[line.function].file];
                frame.function = line.function;
                frame.mapping = location.mapping;
                frame.kind = kind;
            }
            for (const auto text : {frame.name, storedName(dictionary, line.function)})
                if (text != frame.label)
                    addKey(text, id);
        }
        if (byLocation_.size() == bounds_.back())
            byLocation_.push_back(addUnsymbolized(location, kind, dictionary));
        bounds_.push_back(static_cast<std::uint32_t>(byLocation_.size()));
    }
}

std::optional<FrameId> Frames::find(std::string_view text) const {
    const auto found =
        byKey_.find(hashBytes(text), [&](auto at) { return keys_[at].first == text; });
    return found ? std::optional(keys_[*found].second) : std::nullopt;
}

void Frames::addKey(std::string_view text, FrameId frame) {
    if (find(text))
        return;
    byKey_.insert(hashBytes(text), static_cast<std::uint32_t>(keys_.size()));
    keys_.emplace_back(text, frame);
}

FrameId Frames::addUnsymbolized(const data::Location& location, FrameKind kind,
                                const data::Dictionary& dictionary) {
    const auto& mapping = dictionary[location.mapping];
    const auto library = baseName(dictionary[mapping.file]);
    std::string name = "<unknown>";
    if (!library.empty())
        name = fmt::format("{}+0x{:x}", library, offsetIn(mapping, location.address));
    else if (location.address != 0)
        name = fmt::format("0x{:x}", location.address);
    if (const auto known = find(name))
        return *known;
    const std::string_view kept = madeNames_.emplace_back(std::move(name));
    const FrameId id{static_cast<std::uint32_t>(frames_.size())};
    addKey(kept, id);
    frames_.push_back({.name = kept,
                       .label = kept,
                       .mapping = location.mapping,
                       .kind = kind,
                       .symbolized = false});
    return id;
}

} // namespace spanfire::query
