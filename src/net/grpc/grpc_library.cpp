#include "net/grpc/grpc_library.h"

#include <grpc/support/log.h>

#include <cstdlib>
#include <vector>

namespace spanfire::net {

std::string bytesOf(const grpc::ByteBuffer& message) {
    std::vector<grpc::Slice> slices;
    std::string bytes;
    bytes.reserve(message.Length());
    if (message.Dump(&slices).ok())
        for (const auto& slice : slices)
            bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
    return bytes;
}

void silenceGrpcLog() {
    if (!std::getenv("GRPC_VERBOSITY"))
        gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
}

} // namespace spanfire::net
