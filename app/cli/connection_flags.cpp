#include "cli/connection_flags.h"

#include "model/base/time.h"
#include "model/base/units.h"

namespace spanfire::cli {

void addConnectionFlags(Flags& flags, net::Connection& connection, net::ClientOptions& client) {
    flags.heading("Backends");
    for (const auto& option : net::connectionOptions())
        flags.parsed(
            option.flag, option.valueName,
            [&](std::string_view value) { return option.apply(connection, value); }, option.help);
    const auto duration = [](std::chrono::milliseconds& target) {
        return [&target](std::string_view text) {
            return parseDuration(text).map([&](std::int64_t nanoseconds) {
                target = std::chrono::milliseconds(nanoseconds / 1'000'000);
            });
        };
    };
    flags.parsed("--timeout", "TIME", duration(client.timeout),
                 "How long a backend may stay silent (default 2m)");
    flags.parsed("--retry-for", "TIME", duration(client.retryFor),
                 "Give up on a backend that keeps failing for this long (default 30s)");
    client.onRetry = [](const std::string& obstacle, std::chrono::nanoseconds pause) {
        warn(fmt::format("{}; trying again in {}", obstacle,
                         formatDuration(static_cast<double>(pause.count()))));
    };
    flags.heading("Options");
}

} // namespace spanfire::cli
