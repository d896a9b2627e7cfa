#include "model/formats/pstats/pstats.h"

#include "model/base/time.h"
#include "model/formats/call_graph/call_graph.h"
#include "model/formats/io/encoding.h"
#include "model/formats/pstats/marshal.h"

#include <array>

namespace spanfire::formats::pstats {
namespace {

using namespace data;
using Kind = Marshal::Kind;
using Object = Marshal::Object;

/// The dictionary maps (file, line, name) to (outermost calls, all calls, own seconds, total
/// seconds, callers). cProfile gives each caller the same four numbers, and profile only its calls.
class StatsReader {
public:
    explicit StatsReader(std::string_view bytes)
        : marshal_(bytes, builder_), callersLeft_(bytes.size()) {}

    Batch read() {
        const auto& stats = marshal_.root();
        if (stats.kind != Kind::Dictionary)
            malformed("expected a dictionary of functions");
        for (std::size_t item = 0; item < stats.items.size(); item += 2)
            // Python's sampling profiler marks its files with the key ("__sampled__",).
            if (const auto& key = marshal_.item(stats, item); key.items.size() != 1)
                at("function", item / 2 + 1,
                   [&] { addFunction(key, marshal_.item(stats, item + 1)); });
        constexpr TypeName kTypes[] = {{"time", "nanoseconds"}};
        return call_graph::estimateStacks(graph_, kTypes, builder_);
    }

private:
    const Object& field(const Object& tuple, std::size_t position, Kind kind) const {
        if (tuple.kind != Kind::Sequence || position >= tuple.items.size() ||
            marshal_.item(tuple, position).kind != kind)
            malformed("not the statistics of a function");
        return marshal_.item(tuple, position);
    }

    double numberIn(const Object& tuple, std::size_t position) const {
        return field(tuple, position, Kind::Number).number;
    }

    std::size_t nodeOf(const Object& key) {
        const auto file = field(key, 0, Kind::Text).text;
        const auto function = builder_.intern(
            Function{.name = field(key, 2, Kind::Text).text,
                     .file = builder_.dictionary()[file] == "~" ? StringId{} : file, // Built in.
                     .startLine = checkedRound(numberIn(key, 1))});
        const auto [known, isNew] = nodes_.try_emplace(function);
        if (isNew)
            known->second = graph_.addFunction(function);
        return known->second;
    }

    void addFunction(const Object& key, const Object& stats) {
        const auto asCost = [](double seconds) {
            return std::array{checkedScale(seconds, kSecondNs)};
        };
        const auto function = nodeOf(key);
        const auto total = numberIn(stats, 3);
        graph_.addSelf(function, 0, asCost(numberIn(stats, 2)));
        graph_.setTotal(function, {asCost(total)[0]});

        const auto& callers = field(stats, 4, Kind::Dictionary);
        if (callers.items.size() > callersLeft_)
            malformed("its callers are those of other functions");
        callersLeft_ -= callers.items.size();
        double calls = 0;
        for (std::size_t item = 0; item < callers.items.size(); item += 2)
            if (nodeOf(marshal_.item(callers, item)) != function)
                calls += marshal_.item(callers, item + 1).number;
        for (std::size_t item = 0; item < callers.items.size(); item += 2) {
            const auto& pair = marshal_.item(callers, item + 1);
            const auto seconds = pair.kind == Kind::Number
                                     ? total * pair.number / std::max(calls, 1.0)
                                     : numberIn(pair, 3);
            graph_.addCall(nodeOf(marshal_.item(callers, item)), function, 0, asCost(seconds));
        }
    }

    DictionaryBuilder builder_;
    Marshal marshal_;
    /// References could give every function the same long list, and so square the work.
    std::size_t callersLeft_;
    call_graph::CallGraph graph_;
    absl::flat_hash_map<FunctionId, std::size_t> nodes_;
};

} // namespace

bool recognize(std::string_view head) {
    const auto typeAt = [&](std::size_t at) { return static_cast<char>(head[at] & 0x7f); };
    if (head.size() < 8 || typeAt(0) != '{' || !looksBinary(head))
        return false;
    // The first key is a tuple of three.
    return (typeAt(1) == ')' && head[2] == 3) ||
           (typeAt(1) == '(' && head.substr(2, 4) == std::string_view("\3\0\0\0", 4));
}

void read(Input& input, ReadContext& context) {
    context.emit("pstats", StatsReader(input.takeRest()).read());
}

} // namespace spanfire::formats::pstats
