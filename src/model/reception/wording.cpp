#include "model/reception/wording.h"

#include "model/base/time.h"
#include "model/base/units.h"

namespace spanfire::reception {

std::string_view nameOf(Transport transport) {
    return transport == Transport::Grpc ? "gRPC" : "HTTP";
}

std::string_view recordNoun(Signal signal) {
    static constexpr std::array kNouns{"span", "sample record", "log record", "data point"};
    return kNouns[static_cast<std::size_t>(signal)];
}

std::string describe(const Sender& sender) {
    return sender.agent.empty() ? sender.address
                                : fmt::format("{} ({})", sender.address, sender.agent);
}

std::string describeRefusal(const Exchange& refusal) {
    const auto part = refusal.refused ? "" : countOf(refusal.rejected, "record") + " of ";
    return fmt::format("refused {}{} over {} from {}: {}", part,
                       refusal.signal ? nameOf(*refusal.signal) : "a request",
                       nameOf(refusal.sender.transport), describe(refusal.sender), refusal.reason);
}

std::string describeObstacle(const ScrapeStatus& target) {
    return fmt::format("still trying to scrape {}: {}", target.url, target.obstacle);
}

std::string describe(const store::Dropped& dropped) {
    if (dropped.segments == 0)
        return {};
    return fmt::format("dropped what was received until {} ({} so far) to keep the workspace "
                       "within its limit of size or age",
                       formatTime(dropped.untilNs / kSecondNs * kSecondNs),
                       formatBytes(static_cast<double>(dropped.bytes)));
}

std::string warnOfLowDisk(const std::filesystem::path& workspace, std::uintmax_t leastFreeBytes) {
    std::error_code unknown;
    const auto free = std::filesystem::space(workspace, unknown).available;
    if (unknown || free >= leastFreeBytes)
        return {};
    return fmt::format("The disk that holds {} has only {} free. When it is full, new data will "
                       "be refused. Free some space, or set a size limit for the receiver.",
                       workspace.filename().string(), formatBytes(static_cast<double>(free)));
}

Advice adviceOn(const Status& status) {
    const auto arrives = [&](Signal signal) {
        return status.of(signal).added + status.of(signal).repeated > 0;
    };
    const auto refusedOr = [&](Signal missing, std::string_view otherwise) {
        for (const auto& refusal : status.refusals)
            if (refusal.signal == missing)
                return fmt::format("Some were sent, but refused: {}", refusal.reason);
        return std::string(otherwise);
    };
    const bool traces = arrives(Signal::Traces);
    const bool profiles = arrives(Signal::Profiles);
    if (traces && profiles)
        return {"Traces and profiles arriving"};
    if (traces)
        return {
            "Traces arriving, no profiles yet",
            refusedOr(Signal::Profiles,
                      "A tracing SDK sends no profiles. For Python, Node.js and Java, 'spanfire "
                      "setup' installs a profiler and 'spanfire run' starts the program with it. A "
                      "Go server can be scraped (--scrape). A Collector in between needs a "
                      "profiles pipeline and the feature gate service.profilesSupport.")};
    if (profiles)
        return {"Profiles arriving, no traces yet",
                refusedOr(Signal::Traces,
                          "To see which request the samples belong to, point the service's "
                          "tracing SDK here too, or give its Collector a traces pipeline.")};
    if (arrives(Signal::Logs) || arrives(Signal::Metrics))
        return {"No traces or profiles yet",
                refusedOr(Signal::Traces,
                          "Logs or metrics arrive, so the address is right. Check that tracing is "
                          "on (OTEL_TRACES_EXPORTER=otlp) and that a profiler runs.")};
    if (!status.refusals.empty())
        return {"Requests are being refused",
                fmt::format("The latest: {}", status.refusals.front().reason)};
    if (!status.scraped.empty())
        return {"Nothing has arrived yet",
                "A Go server must import net/http/pprof and serve its pages over HTTP."};
    return {"Nothing has arrived yet",
            "Point a Collector or an SDK here. SDKs send in batches, usually every 5 seconds."};
}

} // namespace spanfire::reception
