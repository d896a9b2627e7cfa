#include "model/query/samples/frames.h"

#include "model/base/text.h"
#include "model/data/attributes.h"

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

std::string_view functionName(const data::Dictionary& dictionary, data::FunctionId id) {
    const auto& function = dictionary[id];
    return dictionary[function.name != data::StringId{} ? function.name : function.systemName];
}

/// The same in every process, wherever the library was loaded. Some producers send it ready-made.
std::uint64_t offsetIn(const data::Mapping& mapping, std::uint64_t address) {
    const bool isMapped = mapping.memoryStart <= address && address < mapping.memoryLimit;
    return isMapped ? address - mapping.memoryStart + mapping.fileOffset : address;
}

} // namespace

Frames::Frames(const data::Dictionary& dictionary) : frames_{{.name = "all"}}, bounds_{0} {
    std::vector<FrameId> byFunction(dictionary.count<data::FunctionId>());
    for (const auto& location : dictionary.table<data::LocationId>().items) {
        const auto kind = kindOf(dictionary, location);
        for (const auto& line : std::views::reverse(dictionary[location.lines])) {
            auto& frame = byFunction[raw(line.function)];
            const auto name = functionName(dictionary, line.function);
            if (frame == FrameId{} && !name.empty())
                frame = add({name, line.function, location.mapping, kind}, dictionary);
            byLocation_.push_back(name.empty() ? addUnsymbolized(location, kind, dictionary)
                                               : frame);
        }
        if (byLocation_.size() == bounds_.back())
            byLocation_.push_back(addUnsymbolized(location, kind, dictionary));
        bounds_.push_back(static_cast<std::uint32_t>(byLocation_.size()));
    }
}

std::optional<FrameId> Frames::find(std::string_view name) const {
    const auto found =
        byName_.find(hashBytes(name), [&](auto at) { return frames_[at].name == name; });
    return found ? std::optional(FrameId{*found}) : std::nullopt;
}

FrameId Frames::add(const Frame& frame, const data::Dictionary& dictionary) {
    if (const auto known = find(frame.name)) {
        const auto place = [&](const Frame& each) {
            const auto& function = dictionary[each.function];
            return std::tuple(function.file == data::StringId{}, dictionary[function.file],
                              function.startLine);
        };
        if (auto& first = frames_[raw(*known)]; place(frame) < place(first))
            first = frame;
        return *known;
    }
    const auto position = static_cast<std::uint32_t>(frames_.size());
    byName_.insert(hashBytes(frame.name), position);
    frames_.push_back(frame);
    return FrameId{position};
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
    return add({madeNames_.emplace_back(std::move(name)), {}, location.mapping, kind, false},
               dictionary);
}

} // namespace spanfire::query
