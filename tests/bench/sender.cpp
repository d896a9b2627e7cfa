#include "bench/sender.h"

#include "net/harness/client.h"
#include "support/files.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace spanfire::bench {
namespace {

using std::chrono::steady_clock;

constexpr int kConnections = 4;

void sendUntilStored(test::Client& client, const std::filesystem::path& file) {
    constexpr auto kStatuses = test::statusesOf(test::Transport::Grpc);
    const auto signal = file.filename().string().starts_with("traces") ? test::Signal::Traces
                                                                       : test::Signal::Profiles;
    const auto body = test::readAll(file);
    auto status = client.send(signal, body).status;
    for (; status == kStatuses.unavailable; status = client.send(signal, body).status)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (status != kStatuses.ok)
        throw std::runtime_error(file.string() + ": gRPC status " + std::to_string(status));
}

} // namespace

std::vector<double> sendFiles(const reception::Address& to, const std::vector<std::string>& files,
                              std::chrono::seconds atLeast) {
    const auto start = steady_clock::now();
    std::atomic<std::size_t> next = 0;
    const auto sendSome = [&] {
        test::Client client(test::Transport::Grpc, {.grpc = to});
        std::vector<double> times;
        for (auto at = next++; at < files.size() || steady_clock::now() - start < atLeast;
             at = next++) {
            sendUntilStored(client, files[at % files.size()]);
            times.push_back(std::chrono::duration<double>(steady_clock::now() - start).count());
        }
        return times;
    };
    std::vector<std::future<std::vector<double>>> senders(kConnections);
    for (auto& sender : senders)
        sender = std::async(std::launch::async, sendSome);
    std::vector<double> all;
    for (auto& sender : senders)
        std::ranges::copy(sender.get(), std::back_inserter(all));
    std::ranges::sort(all);
    return all;
}

} // namespace spanfire::bench
