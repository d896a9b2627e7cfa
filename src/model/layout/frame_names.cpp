#include "model/layout/frame_names.h"

#include "model/base/text.h"

namespace spanfire::layout {
namespace {

bool isCapital(char c) {
    return c >= 'A' && c <= 'Z';
}

/// The length of the package at the start of the name, with its separator.
std::size_t packageLength(std::string_view name) {
    // Arguments, receivers, templates and places may hold any separator.
    const auto head = name.substr(0, name.find_first_of("(<[ {"));
    if (head.ends_with("::") && head.size() == name.size())
        return 0;
    if (head.ends_with(':') && name.substr(head.size()).starts_with(' ')) // "service: span"
        return head.size() + 1 < name.size() ? head.size() + 1 : 0;
    if (const auto last = head.rfind("::"); last != head.npos) {
        const auto previous = last == 0 ? head.npos : head.rfind("::", last - 1);
        if (!isCapital(head[previous == head.npos ? 0 : previous + 2]))
            return last + 2;
        return previous == head.npos ? 0 : previous + 2;
    }
    const auto slash = head.rfind('/');
    std::size_t length = slash == head.npos ? 0 : slash + 1;
    if (head.find(':') != head.npos) // A file and a function or a line: only the folder goes.
        return length < name.size() ? length : 0;
    // What starts with a capital is a type, and belongs with its method. In a name with a path,
    // only the first word after that can be a package.
    while (length < head.size() && !isCapital(head[length])) {
        const auto dot = head.find('.', length);
        if (dot == head.npos)
            break;
        const auto rest = head.substr(dot + 1);
        const bool isClosure = rest.starts_with("func") && length > 0;
        if (isClosure || rest.starts_with("so+") || rest.starts_with("so."))
            break;
        length = dot + 1;
        if (slash != head.npos)
            break;
    }
    return length < name.size() ? length : 0;
}

} // namespace

std::string_view withoutPackage(std::string_view name) {
    return name.substr(packageLength(name));
}

std::string_view packageOf(const query::Dataset& data, query::FrameId frame) {
    const auto& dictionary = data.dictionary();
    const auto& found = data.frames()[frame];
    if (const auto file = found.file; !file.empty() && found.name.starts_with(file) &&
                                      found.name.substr(file.size()).starts_with(": "))
        return file; // A span's service.
    if (const auto length = found.symbolized ? packageLength(found.name) : 0; length > 0)
        return found.name.substr(0, length);
    const auto file = found.file;
    constexpr std::string_view kModules = "node_modules/";
    if (const auto at = file.rfind(kModules); at != file.npos)
        return file.substr(at, file.find('/', at + kModules.size()) - at);
    if (!file.empty())
        return file;
    const auto library = baseName(dictionary[dictionary[found.mapping].file]);
    if (!library.empty())
        return library;
    // A class without a package stands in for one: "App." for "App.fib".
    const auto dot = found.name.find_first_of(".(< ");
    const bool isMethod =
        dot != found.name.npos && found.name[dot] == '.' && isCapital(found.name[0]);
    return isMethod ? found.name.substr(0, dot + 1) : found.name;
}

std::string_view kindText(query::FrameKind kind) {
    constexpr std::string_view kTexts[] = {"", "Kernel code", "Native code",
                                           "Interpreted or JIT code"};
    return kTexts[raw(kind)];
}

} // namespace spanfire::layout
