#include "model/formats/unread_formats.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/fields.h"

#include <algorithm>

namespace spanfire::formats {
namespace {

using namespace std::string_view_literals;

bool hasNearStart(std::string_view head, std::string_view text) {
    constexpr std::size_t kNearBytes = 1024;
    return head.substr(0, kNearBytes).find(text) != head.npos;
}

/// A list of packets, each with the number of its writer in field 10. OTLP's messages are such a
/// list too, but have no field past 7 at that depth.
bool isPerfettoTrace(std::string_view head) {
    constexpr int kPacketsToTry = 4;
    if (!looksBinary(head))
        return false;
    for (int tried = 0; tried < kPacketsToTry && head.starts_with('\n'); ++tried) {
        const auto packet = peekField(head);
        if (!packet || packet->bodyBytes > head.size() - packet->headerBytes)
            return false;
        bool hasSequenceId = false;
        for (auto rest = head.substr(packet->headerBytes, packet->bodyBytes); !rest.empty();) {
            const auto field = peekField(rest);
            if (!field || field->bodyBytes > rest.size() - field->headerBytes)
                return false;
            hasSequenceId |= field->number == 10 && field->type == WireType::Varint;
            rest.remove_prefix(field->headerBytes + field->bodyBytes);
        }
        head.remove_prefix(packet->headerBytes + packet->bodyBytes);
        if (hasSequenceId)
            return true;
    }
    return false;
}

/// Such a recording is a folder, NAME.trace, of files in many formats.
bool isInInstrumentsTrace(std::string_view path) {
    constexpr std::string_view kParts[] = {
        ".trace/form.template", ".trace/open.creq", ".trace/corespace/", ".trace/instrument_data/",
        ".trace/shared_data/",  ".trace/symbols/",  ".trace/Trace1.run/"};
    return std::ranges::any_of(kParts, [&](auto part) { return path.find(part) != path.npos; });
}

struct UnreadFormat {
    bool (*recognize)(std::string_view head);
    std::string_view message; ///< {0} is the file.
};

constexpr UnreadFormat kUnreadFormats[] = {
    {[](std::string_view head) { return head.starts_with("\xfd\x37zXZ"); },
     "compressed with xz; unpack it with `xz -d {0}`"},
    {[](std::string_view head) { return head.starts_with("BZh91AY"); },
     "compressed with bzip2; unpack it with `bzip2 -d {0}`"},
    {[](std::string_view head) { return head.starts_with("Nettrace"); },
     "a .NET trace, which is not read; run `dotnet-trace convert --format Speedscope {0}`, and "
     "open the result"},
    {isPerfettoTrace, "a Perfetto trace in protobuf, which is not read; run `traceconv json {0} "
                      "trace.json`, and open trace.json"},
    {[](std::string_view head) {
         return head.starts_with("<") && hasNearStart(head, "<trace-query-result");
     },
     "an export of Instruments, which is not read; run `inferno-collapse-xctrace {0} > "
     "stacks.folded`, and open stacks.folded"},
    {[](std::string_view head) {
         const auto heading = head.substr(0, head.find_first_of("\r\n"));
         return heading.ends_with("\tSymbol Name") || heading.ends_with("\tSymbol Names");
     },
     "a call tree copied from Instruments, which is not read; FlameGraph's "
     "stackcollapse-instruments.pl makes folded stacks of it"},
    {[](std::string_view head) { return head.starts_with("memray\0"sv); },
     "a memray capture, which is not read; run `memray transform speedscope {0}`, and open the "
     "result"},
    {[](std::string_view head) {
         return head.starts_with("desc:") && head.find("\ntime_unit: ") != head.npos;
     },
     "the output of Valgrind's Massif, which is not read; record with `valgrind --tool=massif "
     "--xtree-memory=full`, and open the xtmemory.kcg file"},
    {[](std::string_view head) {
         return head.starts_with("go 1.") && hasNearStart(head, " trace\0"sv);
     },
     "a Go execution trace, which is not read; `go tool trace -pprof=sched {0} > sched.pprof` "
     "makes a profile of it, as do -pprof=sync, net and syscall"},
    {[](std::string_view head) {
         return head.starts_with('{') && hasNearStart(head, "\"snapshot\"") &&
                hasNearStart(head, "\"node_fields\"");
     },
     "a V8 heap snapshot, which holds objects and no stacks; record with `node --heap-prof` or "
     "Chrome's allocation sampling, and open the .heapprofile"},
    {[](std::string_view head) { return head.starts_with("JAVA PROFILE 1.0"); },
     "a Java heap dump, which holds objects and no profile; record allocations with Java Flight "
     "Recorder"},
    {[](std::string_view head) {
         return head.starts_with("\x04\b{") && hasNearStart(head, "missed_samples");
     },
     "a stackprof dump in Ruby's own format; run `stackprof --json {0} > profile.json`, and open "
     "profile.json"},
};

} // namespace

void refuseIfUnread(std::string_view head, const ReadContext& context) {
    if (isInInstrumentsTrace(context.name()))
        refuse(Errc::Unsupported,
               "part of an Instruments recording, which is not read; export its time-profile table "
               "with `xctrace export`, and convert that with `inferno-collapse-xctrace`");
    for (const auto& [recognize, message] : kUnreadFormats)
        if (recognize(head))
            refuse(Errc::Unsupported, fmt::runtime(message), printable(shellWord(context.name())));
}

} // namespace spanfire::formats
