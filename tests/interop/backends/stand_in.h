#pragma once

#include "interop/prepared_peer.h"
#include "model/base/time.h"
#include "model/formats/io/json.h"
#include "net/client/fetch.h"
#include "support/results.h"

namespace spanfire::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

inline std::int64_t numberAt(const std::string& json, std::string_view key) {
    formats::JsonParser parser;
    const auto value = parser.parse(json)[key];
    if (!value)
        throw std::runtime_error(fmt::format("no {} in {}", key, json));
    return value.integer();
}

/// The stand-ins of peer/main.go. By default they have 240 traces of 4 spans, in two minutes that
/// began two hours ago.
class StandIn {
public:
    explicit StandIn(const Words& flags = {})
        : process_(Words{preparedPeer("backends") / "peer", "-start", at(0)} + flags),
          url_(process_.waitForLine("listening").substr(10)) {}

    /// So many seconds after the first trace, as Unix time.
    static std::string at(std::int64_t seconds) {
        static const auto kStart = (nowNs() / kSecondNs - 7200) / 60 * 60;
        return std::to_string(kStart + seconds);
    }
    static Words range(std::int64_t from, std::int64_t to) {
        return {"--from", at(from), "--to", at(to)};
    }
    static std::string traceId(std::int64_t number) { return fmt::format("000a{:028x}", number); }

    std::string url(const std::string& backend) const { return url_ + "/" + backend; }
    /// "--jaeger URL" for "jaeger".
    Words flag(const std::string& backend) const { return {"--" + backend, url(backend)}; }

    std::int64_t ask(const std::string& page, std::string_view key) const {
        return numberAt(must(net::fetch(url(page))), key);
    }
    /// The CPU time that Pyroscope has.
    std::int64_t totalOf(const std::string& service, std::int64_t from, std::int64_t to) const {
        return ask(fmt::format("truth?service={}&from={}&to={}", service, at(from), at(to)),
                   "total");
    }
    std::int64_t totalOfTrace(std::int64_t number) const {
        return ask("truth?trace=" + traceId(number), "total");
    }
    void failAfter(int passes, int failures, int status) const {
        ask(fmt::format("control?passes={}&failures={}&status={}", passes, failures, status),
            "requests");
    }

private:
    Process process_;
    std::string url_;
};

/// A user with settings of their own, and a workspace.
struct PullingUser {
    Finished spanfire(const Words& words) const { return run(spanfireCommand(words), environment); }
    Finished tryPull(const Words& flags) const {
        return spanfire(Words{"pull", "-w", workspace} + flags);
    }
    /// The output of a command that must succeed.
    std::string output(const Words& words) const {
        const auto finished = spanfire(words);
        if (finished.status != 0)
            throw std::runtime_error(words[0] + " failed: " + finished.err);
        return finished.out;
    }
    std::string pull(const Words& flags) const {
        return output(Words{"pull", "-w", workspace} + flags);
    }
    std::int64_t info(std::string_view key) const {
        return numberAt(output({"info", workspace, "--json"}), key);
    }
    std::int64_t total(const Words& selection = {}) const {
        return numberAt(output(Words{"top", workspace, "--json"} + selection), "total");
    }
    /// The one value that the query gives.
    std::string sql(const std::string& query) const {
        const auto csv = output({"sql", workspace, "--csv", "--query", query});
        return std::string(trim(csv.substr(csv.find('\n'))));
    }

    TempDir folder;
    std::string workspace = folder / "pulled.spanfire";
    Environment environment{{"XDG_CONFIG_HOME", folder.path()}};
};

} // namespace spanfire::test
