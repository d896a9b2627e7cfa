#pragma once

#include "model/ingest/ingest.h"
#include "model/reception/settings.h"
#include "model/reception/status.h"

#include <memory>

namespace spanfire::core {

/// Both transports and the scraper, writing to one workspace, and the forwarding from there. Any
/// thread may read its status.
///
/// It starts in two steps, so that a busy port or a bad key file is found before a workspace is
/// created or locked for it.
class Receiver {
public:
    /// Reads the files that the settings name, and takes the ports. `Errc::Busy` is a port in use.
    static Result<std::unique_ptr<Receiver>> open(reception::Settings settings);

    /// Starts taking requests, once. The ingest must outlive the receiver.
    Result<void> start(ingest::Ingest& ingest);

    /// Stores and answers what was accepted; senders of anything else will try again. Forwarding
    /// gets a few seconds more. Destroying the receiver does the same.
    void stop();
    ~Receiver();

    /// For native frames that arrive from now on. Call it after `start`.
    void addSymbolFolder(std::string folder);

    /// As given, but with the addresses that were taken.
    const reception::Settings& settings() const;
    reception::Status status() const;

private:
    struct Parts;
    explicit Receiver(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

/// The endpoints with each port that is in use replaced by a free one near it.
reception::Endpoints withFreePorts(reception::Endpoints endpoints);

} // namespace spanfire::core
