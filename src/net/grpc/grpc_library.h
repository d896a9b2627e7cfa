#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <string>

/// What the server and the client both need of the gRPC library.
namespace spanfire::net {

std::string bytesOf(const grpc::ByteBuffer& message);

/// gRPC logs an error for each zstd or snappy call and each failed handshake, and we report what
/// matters ourselves. Setting GRPC_VERBOSITY keeps its log.
void silenceGrpcLog();

} // namespace spanfire::net
