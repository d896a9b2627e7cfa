#pragma once

#include "model/base/result.h"
#include "model/formats/otlp/request.h"

#include <cstdint>
#include <string>

namespace spanfire::net {

enum class Verdict {
    Accepted,
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    WrongMethod,
    TooLarge,
    UnsupportedType,
    Unavailable, ///< The only refusal after which a sender keeps its data and tries again.
};

/// How long a sender is asked to wait after `Verdict::Unavailable`.
inline constexpr int kRetryAfterSeconds = 1;

struct Reply {
    Verdict verdict = Verdict::Accepted;
    std::string message;       ///< With `Accepted`, it makes the reply a partial success.
    std::int64_t rejected = 0; ///< Records of an accepted request that were left out.

    bool accepted() const { return verdict == Verdict::Accepted; }
};

/// Only an error that is the request's own fault becomes a final refusal.
Reply replyTo(const Error& error);

int httpStatus(Verdict verdict);
int grpcStatus(Verdict verdict);

/// The signal's Export response if the request was accepted, else a google.rpc.Status.
std::string encode(const Reply& reply, formats::otlp::Signal signal,
                   formats::otlp::Encoding encoding);

/// The body of the push service's reply over Connect, where a refusal is always JSON.
std::string encodeForConnect(const Reply& reply, formats::otlp::Encoding encoding);

} // namespace spanfire::net
