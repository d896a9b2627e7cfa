#pragma once

#include "model/reception/delivery.h"
#include "model/store/outbox.h"
#include "net/sending/target.h"

#include <memory>
#include <vector>

namespace spanfire::net {

/// Forwards what a workspace has received, and records its progress in the workspace. It reads only
/// what is committed, so the receiver never waits for the backend. Each signal has its own thread
/// and position, so one that the backend refuses delays no other.
class Forwarder {
public:
    /// The workspace must outlive the forwarder.
    static Result<std::unique_ptr<Forwarder>> start(const std::vector<Target>& targets,
                                                    store::Workspace& workspace);
    ~Forwarder();

    /// Sends what waits, for a few seconds and only while the backend takes it, and then stops.
    void finish();

    /// Any thread may ask, and none waits for the workspace or the network.
    reception::Deliveries status() const;

private:
    class Lane;
    explicit Forwarder(std::unique_ptr<store::Outbox> outbox);

    std::unique_ptr<store::Outbox> outbox_;
    std::vector<std::unique_ptr<Lane>> lanes_;
};

} // namespace spanfire::net
