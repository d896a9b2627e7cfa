#pragma once

#include "model/base/result.h"
#include "model/reception/address.h"
#include "net/socket/descriptor.h"

#include <optional>

namespace spanfire::net {

/// A TCP socket that is bound and listening, and does not block.
struct Port {
    Descriptor socket;
    reception::Address address; ///< Numeric, and with the port that was taken.
};

/// Errors name the address; a port in use is `Errc::Busy`.
Result<Port> openPort(const reception::Address& address);

struct Accepted {
    Descriptor socket; ///< Does not block.
    reception::Address peer;
};

/// Nothing if no connection waits, or none can be taken; `errno` then says which.
std::optional<Accepted> acceptFrom(const Port& port);

} // namespace spanfire::net
