#include "net/harness/served.h"

#include "model/store/workspace.h"
#include "support/results.h"

#include <csignal>
#include <sstream>

#include <sys/resource.h>

namespace spanfire::test {
namespace {

std::vector<std::string> serveCommand(const std::filesystem::path& workspace,
                                      std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"serve", "-w", workspace, "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"});
    return spanfireCommand(flags);
}

} // namespace

Served::Served(const std::filesystem::path& workspace, std::vector<std::string> flags)
    : process(serveCommand(workspace, std::move(flags))) {
    std::istringstream words(process.waitForLine("listening grpc="));
    for (auto* address : {&endpoints.grpc, &endpoints.http}) {
        std::string word;
        std::getline(words, word, '=') >> word;
        *address = must(reception::parseAddress(word));
    }
}

Finished Served::stop() {
    process.signal(SIGTERM);
    return process.wait();
}

void Served::limitFileSize(std::optional<std::uint64_t> bytes) const {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes.value_or(limit.rlim_max);
    if (prlimit(process.pid(), RLIMIT_FSIZE, &limit, nullptr) != 0)
        throw std::runtime_error("cannot limit the receiver's file size");
}

query::Dataset datasetIn(const std::filesystem::path& workspace) {
    return query::Dataset(
        must(must(store::Workspace::open(workspace, store::Access::Read))->snapshot()));
}

Totals totalsOf(const query::Dataset& data) {
    const auto all = query::overview(data);
    return {all.spans, all.samples, all.logRecords, all.metricPoints};
}

} // namespace spanfire::test
