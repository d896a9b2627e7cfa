#pragma once

#include "model/data/batch.h"

#include <cstdint>
#include <vector>

namespace spanfire::test {

/// What changes partway through a recording of the box office.
enum class Twist {
    // Faults.
    CostlierCode,
    QueryInALoop,
    FlakyQueryInALoop,
    ExtraQuery,
    SerialCalls,
    Retries,
    ErrorBurst,
    Timeouts,
    SlowProvider,
    SlowQuery,
    SlowNetwork,
    Lock,
    UnprofiledWait,
    SlowLookup,
    Pool,
    Garbage,
    Leak,
    CacheMisses,
    ThrottledPod,
    LargeTenant,
    SlowTenant,
    BlockedEventLoop,
    QueueLag,
    SlowHost,
    // What happens to healthy systems.
    MoreTraffic,
    OtherRoutes,
    ColdStart,
    Hiccup,
    BusySpell,
    ExpiryWave,
};

/// A simulated system, with the span names and attributes of real instrumentations:
///
///     web (Node.js) > booking (Java, 3 pods) > seats (Go, 2 pods), PostgreSQL, a payment provider
///                   > seats                  > Redis, PostgreSQL
///                                   booking > a queue > mailer (Python, not profiled)
///
/// The seed chooses the traffic, the length, the time and size of the twists, and the noise: each
/// host's speed varies from second to second, its clock is off, and processes pause now and then.
struct BoxOffice {
    std::uint64_t seed = 1;
    std::vector<Twist> twists;
    bool deploys = false;   ///< `booking` goes from 3.0 to 3.1 as the twists begin,
    bool rollsBack = false; ///< and back to 3.0, which ends them.
};

struct BoxOfficeRecording {
    data::Batch batch;
    std::int64_t changeNs = 0; ///< When the twists begin.
};

BoxOfficeRecording record(const BoxOffice& office);

} // namespace spanfire::test
