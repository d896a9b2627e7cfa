#include "mcp/server.h"

#include "mcp/tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace spanfire::mcp {
namespace {

namespace dom = simdjson::dom;

/// With the first version, each request states it. The others are negotiated in `initialize`.
constexpr std::string_view kVersions[] = {"2026-07-28", "2025-11-25", "2025-06-18"};
constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kServerInfo =
    R"({"name":"spanfire","title":"Spanfire","version":")" SPANFIRE_VERSION R"("})";
/// The tools never change while the server runs.
constexpr std::string_view kCacheHints = R"("ttlMs":3600000,"cacheScope":"private")";
constexpr std::size_t kLongestMessage = 4 << 20;

enum class RpcError {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    UnsupportedVersion = -32022,
};

std::string versionList() {
    return fmt::format(R"(["{}"])", fmt::join(kVersions, R"(",")"));
}

/// None at the end of the input. Of a line that is too long, one byte more than the limit is kept.
std::optional<std::string> readMessage(std::FILE* input) {
    std::string line;
    int letter = std::getc(input);
    if (letter == EOF)
        return std::nullopt;
    for (; letter != EOF && letter != '\n'; letter = std::getc(input))
        if (line.size() <= kLongestMessage)
            line += static_cast<char>(letter);
    return line;
}

/// Whom a result goes to.
struct Caller {
    std::string id; ///< As JSON; empty if the request had none that could be read.
    bool isStateless = false;
};

/// The reader's thread answers all that is quick. Tool calls run in turn on a second one, so that
/// the reader can cancel them.
class Server {
public:
    Server(const Settings& settings, std::FILE* output) : tools_(settings), output_(output) {}

    void take(const std::string& line) {
        dom::element message;
        if (line.size() > kLongestMessage)
            return refuse({}, RpcError::InvalidRequest, "the message is longer than 4 MiB");
        if (line.find_first_not_of(" \t\r") == line.npos)
            return;
        if (const auto error = parser_.parse(line).get(message))
            return refuse({}, RpcError::Parse, simdjson::error_message(error));

        const auto id = message["id"];
        Caller caller{id.is_string() || id.is_number() ? simdjson::minify(id.value_unsafe()) : ""};
        const auto method = textAt(message["method"]);
        if (method.empty() && (!message["result"].error() || !message["error"].error()))
            return; // A response, although this server asks nothing.
        if (method.empty() || textAt(message["jsonrpc"]) != "2.0" ||
            (!id.error() && caller.id.empty()))
            return refuse(caller, RpcError::InvalidRequest, "expected one JSON-RPC 2.0 request");
        const auto params = message["params"];
        if (caller.id.empty()) {
            if (method == "notifications/cancelled" && !params["requestId"].error())
                cancel(simdjson::minify(params["requestId"].value_unsafe()));
        } else if (method == "initialize") {
            initialize(caller, textAt(params["protocolVersion"]));
        } else if (method == "ping") {
            answer(caller, "");
        } else if (checkVersion(caller, params["_meta"])) {
            dispatch(caller, method, params);
        }
    }

    /// Returns once every call is answered.
    void finish() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return calls_.empty(); });
    }

private:
    using Element = simdjson::simdjson_result<dom::element>;

    struct Call {
        Caller caller;
        Tools::Work work;
        std::stop_source stop;
    };

    static std::string_view textAt(const Element& element) {
        return element.is_string() ? element.get_string().value_unsafe() : std::string_view();
    }

    std::string description() const {
        return fmt::format(R"("capabilities":{{"tools":{{}}}},"instructions":{})",
                           jsonString(tools_.instructions()));
    }

    void initialize(const Caller& caller, std::string_view wanted) {
        const auto withHandshake = std::span(kVersions).subspan(1);
        const auto version =
            std::ranges::count(withHandshake, wanted) != 0 ? wanted : withHandshake[0];
        isInitialized_ = true;
        answer(caller, fmt::format(R"("protocolVersion":"{}","serverInfo":{},{})", version,
                                   kServerInfo, description()));
    }

    /// Refuses a request that neither states a known version nor follows a handshake.
    bool checkVersion(Caller& caller, const Element& meta) {
        const auto version = textAt(meta[kVersionKey]);
        caller.isStateless = version == kVersions[0];
        if (!version.empty() && std::ranges::count(kVersions, version) == 0) {
            refuse(caller, RpcError::UnsupportedVersion, "Unsupported protocol version",
                   fmt::format(R"({{"supported":{},"requested":{}}})", versionList(),
                               jsonString(version)));
            return false;
        }
        if (caller.isStateless ? meta[kCapabilitiesKey].is_object() : isInitialized_)
            return true;
        refuse(caller, RpcError::InvalidParams,
               fmt::format("send initialize first, or give {} {} and {} in _meta", kVersionKey,
                           kVersions[0], kCapabilitiesKey));
        return false;
    }

    void dispatch(const Caller& caller, std::string_view method, const Element& params) {
        if (method == "server/discover")
            return answer(caller, fmt::format(R"("supportedVersions":{},{},{})", versionList(),
                                              description(), kCacheHints));
        if (method == "tools/list")
            return answer(caller, fmt::format(R"("tools":{}{}{})", tools_.list(),
                                              caller.isStateless ? "," : "",
                                              caller.isStateless ? kCacheHints : ""));
        if (method != "tools/call")
            return refuse(caller, RpcError::MethodNotFound,
                          fmt::format("there is no method '{}'", method));
        const auto arguments = params["arguments"];
        if (!arguments.error() && !arguments.is_object() && !arguments.is_null())
            return refuse(caller, RpcError::InvalidParams, "the arguments must be an object");
        auto work = tools_.prepare(textAt(params["name"]),
                                   arguments.is_object()
                                       ? std::optional(arguments.get_object().value_unsafe())
                                       : std::nullopt);
        if (!work)
            return refuse(caller, RpcError::InvalidParams, work.error().message);
        const std::lock_guard lock(mutex_);
        calls_.push_back({caller, std::move(*work)});
        changed_.notify_all();
    }

    void cancel(const std::string& id) {
        const std::lock_guard lock(mutex_);
        for (auto& call : calls_)
            if (call.caller.id == id)
                call.stop.request_stop();
    }

    void runCalls(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [this] { return !calls_.empty(); })) {
            const auto& call = calls_.front();
            lock.unlock();
            const auto result = call.stop.stop_requested() ? "" : call.work(call.stop.get_token());
            if (!call.stop.stop_requested()) // A cancelled call gets no reply.
                answer(call.caller, result);
            lock.lock();
            calls_.pop_front();
            changed_.notify_all();
        }
    }

    /// `members` are those of the result, without braces.
    void answer(const Caller& caller, std::string_view members) {
        const auto common =
            caller.isStateless
                ? fmt::format(
                      R"("resultType":"complete","_meta":{{"io.modelcontextprotocol/serverInfo":{}}},)",
                      kServerInfo)
                : "";
        send(fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{{{}{}}}}})", caller.id, common,
                         members));
    }

    void refuse(const Caller& caller, RpcError code, std::string_view message,
                const std::string& data = {}) {
        send(fmt::format(R"({{"jsonrpc":"2.0",{}"error":{{"code":{},"message":{}{}}}}})",
                         caller.id.empty() ? "" : R"("id":)" + caller.id + ",", raw(code),
                         jsonString(message), data.empty() ? "" : R"(,"data":)" + data));
    }

    /// One write, which the stream's own lock keeps whole.
    void send(const std::string& message) const {
        std::fputs((message + '\n').c_str(), output_);
        std::fflush(output_);
    }

    Tools tools_;
    std::FILE* output_;
    dom::parser parser_;
    bool isInitialized_ = false;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Call> calls_; ///< The first is running.
    std::jthread worker_{[this](const std::stop_token& stop) { runCalls(stop); }};
};

} // namespace

void serve(const Settings& settings, std::FILE* input, std::FILE* output) {
    Server server(settings, output);
    while (const auto line = readMessage(input))
        server.take(*line);
    server.finish();
}

} // namespace spanfire::mcp
