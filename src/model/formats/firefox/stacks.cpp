#include "model/formats/firefox/stacks.h"

#include "model/base/text.h"
#include "model/data/mapping_attributes.h"
#include "model/formats/io/building.h"
#include "model/formats/io/lines.h"

#include <absl/container/flat_hash_map.h>

namespace spanfire::formats::firefox {
namespace {

using namespace data;

struct Frame {
    LocationId asLeaf{};
    LocationId asCaller{};
    bool isRoot = false; ///< Firefox puts a frame called "(root)" above every stack.
};

std::optional<std::uint64_t> addressIn(std::string_view name) {
    return name.starts_with("0x") ? parseHex(name) : std::nullopt;
}

/// Removes ":12" from the end of a text.
std::optional<int> takeLastNumber(std::string_view& text) {
    const auto colon = text.rfind(':');
    const auto number = colon == text.npos ? std::nullopt : parseInt<int>(text.substr(colon + 1));
    if (number)
        text = text.substr(0, colon);
    return number;
}

/// Gecko describes a frame in one text: "0x7f12", "name (in library) + 12", "name (url:3:7)[2]",
/// "url:3:7" or a label.
Frame geckoFrame(std::string_view text, const Libraries& libraries, DictionaryBuilder& builder) {
    // A caller's address is the one after its call.
    if (const auto address = addressIn(text))
        return {builder.intern(libraries.locate(*address)),
                builder.intern(libraries.locate(*address - 1))};
    const auto both = [&](LocationId location) {
        return Frame{location, location, text == "(root)"};
    };
    if (const auto in = text.rfind(" (in "); in != text.npos && text.find(')', in) != text.npos) {
        const auto library = text.substr(in + 5);
        return both(
            frameInBinary(builder, text.substr(0, in), library.substr(0, library.find(')'))));
    }
    auto place = text.ends_with(']') ? text.substr(0, text.rfind('[')) : text;
    std::string_view name;
    if (const auto open = place.rfind(" ("); open != place.npos && place.ends_with(')')) {
        name = place.substr(0, open);
        place = place.substr(open + 2, place.size() - open - 3);
    }
    const auto last = takeLastNumber(place);
    const auto line = takeLastNumber(place).value_or(last.value_or(0));
    if (!last || (name.empty() && (place.find('/') == place.npos || place.find(' ') != place.npos)))
        return both(builder.frame(text));
    return both(builder.frame(scriptFunctionName(name, place, line), place, line));
}

std::vector<Frame> geckoFrames(Json thread, Strings& strings, const Libraries& libraries,
                               DictionaryBuilder& builder) {
    const Column locations(thread["frameTable"], "location");
    absl::flat_hash_map<std::int64_t, Frame> byString;
    std::vector<Frame> frames;
    for (std::size_t row = 0; row < locations.size(); ++row) {
        const auto [known, isNew] = byString.try_emplace(locations[row].integer());
        if (isNew)
            known->second = geckoFrame(strings.text(locations[row]), libraries, builder);
        frames.push_back(known->second);
    }
    return frames;
}

std::vector<Frame> processedFrames(Json owner, Strings& strings, const Column& sourceFiles,
                                   const Libraries& libraries, DictionaryBuilder& builder) {
    const auto frameTable = owner["frameTable"];
    const auto funcTable = owner["funcTable"];
    const Column functions(frameTable, "func");
    const Column addresses(frameTable, "address");
    const Column lines(frameTable, "line");
    const Column frameLibraries(frameTable, "lib");
    const Column names(funcTable, "name");
    const Column fileNames(funcTable, "fileName");
    const Column sources(funcTable, "source");
    const Column firstLines(funcTable, "lineNumber");
    const Column resources(funcTable, "resource");
    const Column resourceLibraries(owner["resourceTable"], "lib");
    std::vector<Frame> frames;
    for (std::size_t row = 0; row < functions.size(); ++row) {
        const auto at = names.rowOf(functions[row]);
        if (!at)
            malformed("frame {} has no function", row);
        // Version 70 moved the library from the function's resource to the frame.
        Location location{libraries.at(frameLibraries.size() > 0
                                           ? frameLibraries[row]
                                           : resourceLibraries[static_cast<std::size_t>(
                                                 resources[*at] ? resources[*at].integer() : -1)])};
        const auto name = strings.text(names[*at]);
        if (const auto address = addressIn(name)) {
            const auto relative = addresses[row].integer();
            location.address = location.mapping != MappingId{} && relative > 0
                                   ? static_cast<std::uint64_t>(relative)
                                   : *address;
        } else {
            const auto file = sources[*at] ? sourceFiles.at(sources[*at]) : fileNames[*at];
            const Line line{builder.intern(Function{.name = strings.id(names[*at]),
                                                    .file = strings.id(file),
                                                    .startLine = firstLines[*at].integer()}),
                            std::max<std::int64_t>(lines[row].integer(), 0)};
            location.lines = builder.intern(std::span(&line, 1));
        }
        const auto id = builder.intern(location);
        frames.push_back({id, id, name == "(root)"});
    }
    return frames;
}

} // namespace

Strings::Strings(Json owner, DictionaryBuilder& builder)
    : builder_(builder), column_(owner, owner["stringArray"] ? "stringArray" : "stringTable"),
      ids_(column_.size()) {}

StringId Strings::id(Json index) {
    const auto row = column_.rowOf(index);
    if (row && ids_[*row] == StringId{})
        ids_[*row] = builder_.intern(column_[*row].text());
    return row ? ids_[*row] : StringId{};
}

Libraries::Libraries(Json owner, DictionaryBuilder& builder) {
    // The oldest files have the list as JSON inside a string; their addresses stay as they are.
    if (owner["libs"].is(Json::Kind::Array))
        column_ = Column(owner, "libs");
    Attribute relative{builder.intern(kRelativeAddresses), Value::ofBool(true)};
    for (std::size_t row = 0; row < column_.size(); ++row) {
        const auto library = column_[row];
        const auto firstOf = [&](std::string_view key, std::string_view other) {
            return library[library[key].text().empty() ? other : key].text();
        };
        // On Linux the code id is the GNU build id.
        mappings_.push_back(builder.intern(
            Mapping{.file = builder.intern(firstOf("path", "name")),
                    .buildId = builder.intern(lowerCase(firstOf("codeId", "breakpadId"))),
                    .attributes = builder.attributes({&relative, 1})}));
        const auto number = [&](std::string_view key) {
            return static_cast<std::uint64_t>(library[key].integer());
        };
        byEnd_[number("end")] = {number("start"), number("start") - number("offset"),
                                 mappings_.back()};
    }
}

MappingId Libraries::at(Json index) const {
    const auto row = column_.size() > 0 ? column_.rowOf(index) : std::nullopt;
    return row ? mappings_[*row] : MappingId{};
}

Location Libraries::locate(std::uint64_t address) const {
    const auto found = byEnd_.upper_bound(address);
    if (found == byEnd_.end() || address < found->second.start)
        return {.address = address};
    return {found->second.mapping, address - found->second.base};
}

Stacks::Stacks(Json owner, Strings& strings, const Column& sourceFiles, const Libraries& libraries,
               DictionaryBuilder& builder)
    : frames_(owner["stackTable"], "frame") {
    const auto frames = owner["funcTable"]
                            ? processedFrames(owner, strings, sourceFiles, libraries, builder)
                            : geckoFrames(owner, strings, libraries, builder);
    const Column prefixes(owner["stackTable"], "prefix");
    const Column prefixOffsets(owner["stackTable"], "prefixOffset");
    if (std::max(prefixes.size(), prefixOffsets.size()) != frames_.size())
        malformed("the columns of stackTable differ in length");
    std::vector<StackId> asCallers;
    for (std::size_t row = 0; row < frames_.size(); ++row) {
        const auto frame = static_cast<std::size_t>(frames_[row].integer());
        if (frame >= frames.size())
            malformed("stack {} has the frame {}, which is never defined", row, frame);
        auto prefix = frames_.rowOf(prefixes[row]);
        if (const auto offset = prefixOffsets[row].integer(); offset != 0)
            prefix = row - static_cast<std::size_t>(offset);
        if (prefix && *prefix >= row)
            malformed("stack {} does not come after its prefix", row);
        const auto below = [&](LocationId location) {
            if (!prefix && frames[frame].isRoot)
                return StackId{};
            return builder.intern(StackNode{prefix ? asCallers[*prefix] : StackId{}, location});
        };
        stacks_.push_back(below(frames[frame].asLeaf));
        asCallers.push_back(below(frames[frame].asCaller));
    }
}

StackId Stacks::at(Json index) const {
    const auto row = frames_.rowOf(index);
    return row ? stacks_[*row] : StackId{};
}

} // namespace spanfire::formats::firefox
