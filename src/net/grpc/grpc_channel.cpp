#include "model/reception/address.h"
#include "net/grpc/grpc_library.h"
#include "net/otlp/routes.h"
#include "net/sending/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

namespace spanfire::net {
namespace {

std::shared_ptr<grpc::Channel> connectTo(const Target& target) {
    grpc::ChannelArguments arguments;
    arguments.SetUserAgentPrefix("spanfire");
    // A shared connection would bring its own backoff, of up to two minutes, on top of ours.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
    if (reception::isLoopback(target.url.host))
        arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    const auto& tls = target.tls;
    return grpc::CreateCustomChannel(
        "dns:///" + reception::Address{target.url.host, target.url.port}.text(),
        target.url.secure ? grpc::SslCredentials({tls.authorities, tls.key, tls.certificates})
                          : grpc::InsecureChannelCredentials(),
        arguments);
}

/// gRPC reports its own failures to connect as UNAVAILABLE too, in words meant for its authors.
Outcome explained(Outcome outcome) {
    using enum Outcome::Kind;
    const auto says = [&](const char* words) {
        return outcome.message.find(words) != std::string::npos;
    };
    if (!says("failed to connect to all addresses"))
        return outcome;
    if (says("Connection refused"))
        return {Later, "cannot connect"};
    if (says("reset by peer") || says("Socket closed"))
        return {Later, kHungUp};
    if (says("http1.x server"))
        return {Blocked, "the answer is HTTP/1, not gRPC; is this a port for http/protobuf?"};
    if (says("Ssl handshake failed") || says("Peer name"))
        return {Blocked, "the TLS handshake failed: the backend's certificate is not trusted or is "
                         "for another name, it wants another from us, or it does not use TLS"};
    return outcome;
}

class GrpcChannel final : public Channel {
public:
    explicit GrpcChannel(const Target& target) : target_(target) { silenceGrpcLog(); }

    Outcome send(const std::string& body, std::stop_token stop) override {
        if (!stub_)
            stub_.emplace(connectTo(target_));
        grpc::ClientContext context;
        context.set_deadline(std::chrono::system_clock::now() + target_.timeout);
        if (target_.gzip)
            context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
        for (const auto& [name, value] : target_.headers)
            context.AddMetadata(name, value);

        const grpc::Slice slice(body);
        grpc::CompletionQueue queue;
        grpc::ByteBuffer response;
        grpc::Status status;
        const auto call =
            stub_->PrepareUnaryCall(&context, std::string(routeOf(target_.signal).grpcMethod),
                                    grpc::ByteBuffer(&slice, 1), &queue);
        call->StartCall();
        call->Finish(&response, &status, this);
        const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
        void* tag = nullptr;
        bool ok = false;
        queue.Next(&tag, &ok);

        const auto code = status.error_code();
        if (code == grpc::UNAVAILABLE || code == grpc::DEADLINE_EXCEEDED)
            stub_.reset();
        return explained(
            outcomeOf(GrpcResponse{code, status.error_message(),
                                   status.ok() ? bytesOf(response) : status.error_details()}));
    }

private:
    const Target& target_;
    std::optional<grpc::GenericStub> stub_;
};

} // namespace

std::unique_ptr<Channel> openGrpcChannel(const Target& target) {
    return std::make_unique<GrpcChannel>(target);
}

} // namespace spanfire::net
