#include "model/formats/io/refusal.h"
#include "net/backends/merged_stacks.h"
#include "net/backends/trace_backend.h"
#include "net/harness/sockets.h"
#include "support/results.h"

#include <gmock/gmock.h>
#include <protozero/pbf_writer.hpp>

namespace spanfire::net {
namespace {

using test::WebServer;
using testing::HasSubstr;
using Levels = std::vector<std::vector<std::int64_t>>;

Result<std::map<std::string, std::int64_t>> foldFlameGraph(const Levels& levels) {
    std::string message;
    protozero::pbf_writer writer(message);
    for (const auto* name : {"total", "a", "b", "c"})
        writer.add_string(1, name);
    for (const auto& level : levels)
        protozero::pbf_writer(writer, 2).add_packed_int64(1, level.begin(), level.end());
    return formats::guarded([&] {
        MergedStacks stacks;
        const auto& dictionary = stacks.builder().dictionary();
        std::map<std::string, std::int64_t> folded;
        for (const auto& [leaf, value] : stacks.readFlameGraph(message)) {
            std::string names;
            for (auto stack = leaf; stack != data::StackId{}; stack = dictionary[stack].parent) {
                const auto function =
                    dictionary[dictionary[dictionary[stack].location].lines][0].function;
                names.insert(0, dictionary[dictionary[function].name]);
            }
            folded[names] = value;
        }
        return folded;
    });
}

TEST(FlameGraphReply, ANodeBelongsToTheOneThatItLiesUnder) {
    const std::map<std::string, std::int64_t> expected{{"a", 3}, {"ac", 1}, {"b", 2}, {"bc", 4}};
    EXPECT_EQ(test::must(foldFlameGraph(
                  {{0, 10, 0, 0}, {0, 4, 3, 1, 0, 6, 2, 2}, {3, 1, 1, 3, 2, 4, 4, 3}})),
              expected);
}

TEST(FlameGraphReply, ABrokenOneIsRefused) {
    for (const auto& level : Levels{
             {0, 11, 11, 1}, {0, 1, 1, 4}, {0, 1, 1, -1}, {0, 1, 1}, {0, 1, -1, 1}, {-1, 1, 1, 1}})
        EXPECT_FALSE(foldFlameGraph({{0, 10, 0, 0}, level}));
}

TEST(JaegerReply, OnlyJaegersOwnWordsMeanThatNothingWasFound) {
    const auto fetched = [](const std::string& response) {
        const WebServer server([&](const std::string&) { return response; });
        return openJaeger({.url = server.url()}, {})->fetchTrace({0, 1});
    };
    EXPECT_TRUE(
        test::must(fetched(WebServer::response(404, R"({"error":{"message":"No traces found"}})")))
            .batches.empty());
    EXPECT_TRUE(
        test::must(fetched(WebServer::response(500, R"({"error":{"message":"trace not found"}})")))
            .batches.empty());
    const std::pair<std::string, std::string> failures[] = {
        {WebServer::response(404, "no route"),
         "HTTP 404: no route. Check that this is the URL of Jaeger"},
        {WebServer::response(500, R"({"error":{"message":"disk on fire"}})"),
         "HTTP 500: disk on fire"},
        {WebServer::response(200, "<html>", "Content-Type: text/html\r\n"), "a web page"},
        {WebServer::response(200, R"({"result":{"resourceSpans":[{"scopeSp)"), "its answer"},
    };
    for (const auto& [response, words] : failures)
        EXPECT_THAT(test::errorOf(fetched(response)), HasSubstr(words));
}

} // namespace
} // namespace spanfire::net
