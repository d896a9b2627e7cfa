#pragma once

#include "core/receiver.h"
#include "net/harness/client.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {

using testing::HasSubstr;

/// A receiver in this process, on free ports, with a temporary workspace.
class ReceiverFixture : public testing::Test {
protected:
    void listen(std::size_t queueBytes = ingest::Ingest::kDefaultQueueBytes) {
        receiver = must(core::Receiver::open(settings));
        must(receiver->start(ingest.emplace(workspace, queueBytes)));
        endpoints = receiver->settings().endpoints;
    }

    query::Dataset dataset() const { return query::Dataset(must(workspace->snapshot())); }
    Totals totals() const { return totalsOf(dataset()); }

    /// Waits, because a refusal that ends a connection is counted after the sender has noticed.
    std::string refusalNumber(std::int64_t number) const {
        waitUntil([&] { return receiver->status().refused >= number; });
        const auto status = receiver->status();
        return status.refusals.at(status.refused - number).reason;
    }
    std::string lastRefusal() const { return refusalNumber(receiver->status().refused); }

    TempDir folder;
    reception::Settings settings{
        .endpoints = {reception::Address{"127.0.0.1", 0}, reception::Address{"127.0.0.1", 0}}};
    reception::Endpoints endpoints{{}, {}};
    std::shared_ptr<store::Workspace> workspace = must(store::Workspace::temporary());
    std::optional<ingest::Ingest> ingest;
    std::unique_ptr<core::Receiver> receiver;
};

/// For what must hold over gRPC and over HTTP alike.
class TransportFixture : public ReceiverFixture, public testing::WithParamInterface<Transport> {
protected:
    Client client() const { return {GetParam(), endpoints}; }
    const reception::Address& address() const {
        return GetParam() == Transport::Grpc ? *endpoints.grpc : *endpoints.http;
    }
    static int sendSpan(Client sender) {
        return sender.send(Signal::Traces, requestOf(Signal::Traces)).status;
    }

    const Statuses status = statusesOf(GetParam());
};

} // namespace spanfire::test

#define ON_BOTH_TRANSPORTS(Suite)                                                                  \
    INSTANTIATE_TEST_SUITE_P(                                                                      \
        Over, Suite, testing::Values(Transport::Grpc, Transport::Http),                            \
        [](const auto& each) { return each.param == Transport::Grpc ? "Grpc" : "Http"; })
