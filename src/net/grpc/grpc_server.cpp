#include "net/grpc/grpc_server.h"

#include "model/base/units.h"
#include "net/grpc/grpc_library.h"
#include "net/grpc/server_credentials.h"
#include "net/otlp/routes.h"
#include "net/socket/listener.h"

#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <array>
#include <atomic>
#include <map>

namespace spanfire::net {
namespace {

using reception::Transport;
using std::chrono::system_clock;

constexpr std::string_view kHealthMethod = "/grpc.health.v1.Health/Check";
constexpr std::string_view kServing = "\x08\x01";
constexpr std::string_view kNotServing = "\x08\x02";

std::size_t metadataBytes(const grpc::CallbackServerContext& context) {
    std::size_t bytes = 0;
    for (const auto& [key, value] : context.client_metadata())
        bytes += key.size() + value.size();
    return bytes;
}

std::string_view metadataAt(const grpc::CallbackServerContext& context, const char* key) {
    const auto found = context.client_metadata().find(key);
    if (found == context.client_metadata().end())
        return {};
    return {found->second.data(), found->second.size()};
}

/// From "ipv4:127.0.0.1:5000" or "ipv6:%5B::1%5D:5000".
std::string peerOf(const grpc::CallbackServerContext& context) {
    auto peer = context.peer();
    peer.erase(0, peer.find(':') + 1);
    for (const auto& [escape, bracket] : {std::pair{"%5B", "["}, {"%5D", "]"}})
        if (const auto at = peer.find(escape); at != peer.npos)
            peer.replace(at, 3, bracket);
    return peer;
}

/// Marks where an object passes between our threads and gRPC's. gRPC orders these itself, but in
/// code that ThreadSanitizer cannot see.
void markHandover(const void* object) {
    // Outside the objects, which an alarm may outlive.
    static std::array<std::atomic<unsigned>, 251> marks;
    marks[std::hash<const void*>()(object) % marks.size()].fetch_add(1, std::memory_order_acq_rel);
}

/// One unary call. It keeps itself alive until gRPC is done with it.
class Call final : public grpc::ServerGenericBidiReactor,
                   public std::enable_shared_from_this<Call> {
public:
    Call(Intake& intake, Envelope envelope, std::chrono::milliseconds timeout)
        : intake_(intake), envelope_(std::move(envelope)), timeout_(timeout) {}

    void start(const grpc::GenericCallbackServerContext& context) {
        const auto self = self_ = shared_from_this();
        if (context.method() == kHealthMethod)
            return read();
        if (!envelope_.signal)
            return turnAway(intake_.refuse(
                envelope_, {Verdict::NotFound, "no such method: " + context.method()}));
        if (metadataBytes(context) > kMaxHeadBytes)
            return turnAway(intake_.refuse(
                envelope_, {Verdict::TooLarge, fmt::format("the call's metadata is larger than {}",
                                                           formatBytes(kMaxHeadBytes))}));
        intake_.admit(envelope_, metadataAt(context, "authorization"), [self](const Reply& reply) {
            reply.accepted() ? self->read() : self->turnAway(reply);
        });
    }

private:
    /// Refuses without reading. Ending a stream that is still being written resets it, and some
    /// clients then lose the status, so a small request is given time to arrive.
    void turnAway(const Reply& reply) {
        setAlarm(std::chrono::milliseconds(200), [reply](Call& call) { call.finish(reply); });
    }

    /// The action runs when the time is up, unless the call is over by then.
    void setAlarm(std::chrono::milliseconds delay, std::function<void(Call&)> action) {
        std::function<void(bool)> ring = [weak = weak_from_this(),
                                          action = std::move(action)](bool /*expired*/) mutable {
            markHandover(nullptr);
            if (const auto self = std::exchange(weak, {}).lock())
                action(*self);
        };
        markHandover(nullptr);
        alarm_.Set(system_clock::now() + delay, std::move(ring));
    }

    void read() {
        setAlarm(timeout_, [](Call& call) { call.giveUp("the request took too long to arrive"); });
        markHandover(this);
        StartRead(&request_);
    }

    void giveUp(std::string reason) {
        if (!readSettled_.exchange(true))
            finish(intake_.refuse(envelope_, {Verdict::Unavailable, std::move(reason)}));
    }

    void OnReadDone(bool ok) override {
        markHandover(this);
        const auto self = shared_from_this();
        if (!ok)
            return giveUp("the call ended before its message was whole");
        if (readSettled_.exchange(true))
            return;
        if (!envelope_.signal)
            return succeed(std::string(intake_.canStore() ? kServing : kNotServing));
        if (request_.Length() > intake_.maxRequestBytes())
            return finish(intake_.refuseAsTooLarge(envelope_));
        auto body = bytesOf(request_);
        request_.Clear();
        intake_.submit(envelope_, std::move(body),
                       [self](const Reply& reply) { self->finish(reply); });
    }

    void finish(const Reply& reply) {
        const auto encoded =
            encode(reply, envelope_.signal.value_or(reception::Signal{}), envelope_.encoding);
        if (reply.accepted())
            return succeed(envelope_.isPush ? "" : encoded);
        markHandover(this);
        Finish({static_cast<grpc::StatusCode>(grpcStatus(reply.verdict)), reply.message, encoded});
    }

    void succeed(const std::string& message) {
        const grpc::Slice slice(message);
        response_ = grpc::ByteBuffer(&slice, 1);
        markHandover(this);
        StartWriteAndFinish(&response_, {}, grpc::Status::OK);
    }

    void OnDone() override {
        markHandover(this);
        const auto last = std::move(self_);
    }

    Intake& intake_;
    const Envelope envelope_;
    const std::chrono::milliseconds timeout_;
    grpc::ByteBuffer request_;
    grpc::ByteBuffer response_;
    grpc::Alarm alarm_;

    std::atomic<bool> readSettled_ = false; ///< By the message or by the alarm, whichever is first.
    std::shared_ptr<Call> self_;
};

void setLimits(grpc::ServerBuilder& builder, const reception::Settings& settings) {
    const auto set = [&](const char* name, auto value) {
        builder.AddChannelArgument(name, static_cast<int>(value));
    };
    // gRPC would inflate a message whole before it looked at the size, and it knows neither zstd
    // nor snappy. With this off, the bytes reach the intake as they were sent.
    set(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
    // gRPC buffers a message whole before it applies its limit, and would not tell us why.
    builder.SetMaxReceiveMessageSize(-1);
    // Nor would gRPC report metadata past its limit, and its default is smaller than some tokens.
    set(GRPC_ARG_MAX_METADATA_SIZE, 16 * kMaxHeadBytes);
    set(GRPC_ARG_MAX_CONCURRENT_STREAMS, 100);
    set(GRPC_ARG_MAX_CONNECTION_IDLE_MS, settings.idleTimeout.count());
    set(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, settings.requestTimeout.count());
    // By default, a sender that pings more often than every five minutes is cut off.
    set(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
}

class RunningGrpcServer final : public GrpcServer, private grpc::CallbackGenericService {
public:
    RunningGrpcServer(reception::Settings settings, Intake& intake)
        : settings_(std::move(settings)), intake_(intake) {}

    ~RunningGrpcServer() override {
        listener_.reset();
        if (server_)
            server_->Shutdown(system_clock::now() + std::chrono::seconds(2));
    }

    Result<void> serve(Port port, ServerTls* tls) {
        grpc::ServerBuilder builder;
        setLimits(builder, settings_);
        builder.RegisterCallbackGenericService(this);
        // gRPC's own listener can neither bound its connections nor say why a port failed.
        acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
            grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
            credentialsFor(tls));
        server_ = builder.BuildAndStart();
        if (!server_)
            return fail(Errc::Io, "cannot serve gRPC on {}{}", port.address.text(),
                        tls ? " with this certificate and key" : "");
        listener_.emplace(std::move(port), Transport::Grpc, settings_,
                          Listener::Events{std::bind_front(&RunningGrpcServer::opened, this),
                                           std::bind_front(&RunningGrpcServer::refused, this),
                                           std::bind_front(&RunningGrpcServer::closed, this)});
        return {};
    }

private:
    void opened(Descriptor socket, const std::string& peer) {
        if (settings_.usesTls()) {
            const std::scoped_lock lock(mutex_);
            unproven_[peer] = std::chrono::steady_clock::now();
        }
        grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
        connection.fd = socket.release();
        acceptor_->HandleNewConnection(&connection);
    }

    void refused(const std::string& peer, std::string reason) {
        intake_.refuse({{Transport::Grpc, peer}}, {Verdict::Invalid, std::move(reason)});
    }

    /// gRPC does not report a failed handshake, but a sender connects in order to make a call.
    void closed(const std::string& peer) {
        const std::scoped_lock lock(mutex_);
        const auto entry = unproven_.extract(peer);
        if (entry && std::chrono::steady_clock::now() - entry.mapped() < std::chrono::seconds(10))
            refused(peer, "the connection ended before its first call; most likely one side did "
                          "not accept the other's certificate in the TLS handshake");
    }

    grpc::ServerGenericBidiReactor*
    CreateReactor(grpc::GenericCallbackServerContext* context) override {
        Envelope envelope{
            {Transport::Grpc, peerOf(*context), std::string(metadataAt(*context, "user-agent"))},
            signalAt(Transport::Grpc, context->method())};
        envelope.isPush = context->method() == kPushPath;
        if (settings_.usesTls()) {
            const std::scoped_lock lock(mutex_);
            unproven_.erase(envelope.sender.address);
        }
        const auto call =
            std::make_shared<Call>(intake_, std::move(envelope), settings_.requestTimeout);
        call->start(*context);
        return call.get();
    }

    const reception::Settings settings_;
    Intake& intake_;
    std::mutex mutex_;
    /// TLS connections that have made no call yet, by peer.
    std::map<std::string, std::chrono::steady_clock::time_point> unproven_;
    std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
    std::unique_ptr<grpc::Server> server_;
    std::optional<Listener> listener_;
};

} // namespace

Result<std::unique_ptr<GrpcServer>>
GrpcServer::start(Port port, const reception::Settings& settings, ServerTls* tls, Intake& intake) {
    silenceGrpcLog();
    auto server = std::make_unique<RunningGrpcServer>(settings, intake);
    SPANFIRE_TRY(server->serve(std::move(port), tls));
    return server;
}

} // namespace spanfire::net
