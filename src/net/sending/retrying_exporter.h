#pragma once

#include "model/exports/request_cutter.h"
#include "model/reception/delivery.h"
#include "net/sending/channel.h"

#include <chrono>
#include <optional>
#include <random>

namespace spanfire::net {

/// The pause after so many failures in a row. It doubles from half a second to half a minute, and
/// `jitter` (0 to 1) varies it from -20% to +20%. It is never less than the backend asked for.
std::chrono::milliseconds retryPause(int failures, std::optional<std::chrono::milliseconds> asked,
                                     double jitter);

/// Why no request gets through for now.
struct ExportFailure {
    bool isRetryable = false; ///< A retry may succeed without any change by the user.
    std::chrono::milliseconds pause{};
};

/// Takes one signal's requests to its target, learns how large they may be, and keeps count. The
/// caller does the waiting.
class RetryingExporter {
public:
    explicit RetryingExporter(Target target);
    RetryingExporter(const RetryingExporter&) = delete;
    RetryingExporter& operator=(const RetryingExporter&) = delete;

    /// One attempt at the first request, which is popped unless it is to be sent again.
    std::optional<ExportFailure> attempt(exports::RequestCutter& requests,
                                         std::stop_token stop = {});

    const Target& target() const { return target_; }
    /// Counts neither waiting nor dropped records, which the exporter does not see.
    const reception::Delivery& delivery() const { return delivery_; }

private:
    Result<void> reloadCredentials();
    std::optional<ExportFailure> fitBackend(exports::RequestCutter& requests, std::stop_token stop);
    std::optional<ExportFailure> tooLarge(exports::RequestCutter& requests,
                                          const exports::OtlpRequest& request,
                                          const Outcome& outcome);
    void giveUp(exports::RequestCutter& requests, std::int64_t records, std::string reason);
    ExportFailure failure(const Outcome& outcome);

    Target target_;
    std::unique_ptr<Channel> channel_;
    reception::Delivery delivery_;
    exports::PyroscopeFitter fitter_;
    bool isStale_ = false; ///< The target's files have changed, and could not be read since.
    std::size_t limitBytes_;
    int failures_ = 0;  ///< In a row.
    int oversized_ = 0; ///< Single records in a row that were too large.
    std::minstd_rand random_{std::random_device()()};
};

} // namespace spanfire::net
