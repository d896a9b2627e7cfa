#include "support/files.h"
#include "support/output.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include <fstream>
#include <sstream>

#include <sys/stat.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class Mcp : public testing::Test {
protected:
    static std::string request(int id, const std::string& method, const std::string& params = {},
                               const std::string& version = "2026-07-28") {
        return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{{{}"_meta":{{)"
                           R"("io.modelcontextprotocol/protocolVersion":"{}",)"
                           R"("io.modelcontextprotocol/clientCapabilities":{{}}}}}}}})"
                           "\n",
                           id, method, params, version);
    }
    static std::string call(int id, const std::string& tool, const std::string& arguments = "{}") {
        return request(id, "tools/call",
                       fmt::format(R"("name":"{}","arguments":{},)", tool, arguments));
    }

    /// Sends all the input and closes it. A reply with no id is kept as 0.
    void converse(std::vector<std::string> words, const std::string& input) {
        words.insert(words.begin(), "mcp");
        keep(run(spanfireCommand(words), {}, input));
    }
    void keep(const Finished& done) {
        EXPECT_EQ(done.status, 0) << done.err;
        std::istringstream lines(done.out);
        for (std::string line; std::getline(lines, line);) {
            const auto id = parser_.parse(line)["id"];
            replies[id.error() ? 0 : std::int64_t(id)] = line;
        }
    }
    std::string at(int id, const std::string& pointer) {
        return simdjson::minify(parser_.parse(replies.at(id)).at_pointer(pointer));
    }
    std::string answerAt(int id, const std::string& pointer) {
        return at(id, "/result/structuredContent" + pointer);
    }

    TempDir folder;
    std::map<std::int64_t, std::string> replies;

private:
    simdjson::dom::parser parser_;
};

TEST_F(Mcp, SpeaksWithAndWithoutAHandshake) {
    const auto plain = [](int id, const char* method, const char* version = "") {
        return fmt::format(
            R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{{"protocolVersion":"{}"}}}})"
            "\n",
            id, method, version);
    };
    converse({demoDir()}, request(1, "server/discover") +
                              request(2, "tools/list", "", "1900-01-01") + plain(3, "tools/list") +
                              plain(4, "initialize", "2025-06-18") + plain(5, "tools/list") +
                              plain(6, "initialize", "2024-11-05") + plain(7, "nothing") +
                              "{oops\n" + plain(8, "ping"));
    EXPECT_EQ(at(1, "/result/supportedVersions/0"), R"("2026-07-28")");
    EXPECT_EQ(at(1, "/result/resultType"), R"("complete")");
    EXPECT_EQ(at(2, "/error/code"), "-32022");
    EXPECT_EQ(at(3, "/error/code"), "-32602");
    EXPECT_EQ(at(4, "/result/protocolVersion"), R"("2025-06-18")");
    EXPECT_EQ(at(5, "/result/tools/1/inputSchema/properties/by/enum"), R"(["self","total"])");
    EXPECT_EQ(at(6, "/result/protocolVersion"), R"("2025-11-25")");
    EXPECT_EQ(at(7, "/error/code"), "-32601");
    EXPECT_EQ(at(0, "/error/code"), "-32700");
    EXPECT_EQ(at(8, "/result"), "{}");
}

TEST_F(Mcp, AToolGivesWhatItsCommandPrints) {
    converse(
        {demoDir(), "--where", "service.name=checkout"},
        call(
            1, "top",
            R"({"operation":"applyPricing","own":true,"limit":0,"flags":["--focus","matchPromo"]})") +
            call(2, "top",
                 fmt::format(R"({{"sources":["{}"]}})", folder.write("p", "a;b 3\n").string())));
    EXPECT_EQ(answerAt(1, "") + "\n",
              outputOf(spanfireCommand({"top", demoDir(), "--json", "--limit", "0", "--own",
                                        "--operation", "applyPricing", "--focus", "matchPromo",
                                        "--where", "service.name=checkout"})));
    EXPECT_EQ(answerAt(2, "/total"), "3");
}

TEST_F(Mcp, AMistakeIsAResultThatTheAgentCanRead) {
    const std::pair<std::string, std::string> cases[] = {
        {call(1, "top", R"({"limti":1})"), "did you mean 'limit'?"},
        {call(2, "top", R"({"span":"12"})"), "span: '12' is not a span id"},
        {call(3, "lines"), "'function' is required"},
        {call(4, "lines", R"({"function":"checksum","source_folder":"/"})"),
         "no argument 'source_folder'"},
        {call(5, "top", R"({"sources":["-"]})"), "standard input"},
        {call(6, "top", R"({"sources":["missing"]})"), "missing: cannot open"},
        {call(7, "sql", R"({"query":"DELETE FROM span"})"), "can only read"}};
    std::string input = call(9, "tpo");
    for (const auto& each : cases)
        input += each.first;
    converse({demoDir()}, input);
    for (int id = 1; const auto& each : cases) {
        EXPECT_EQ(at(id, "/result/isError"), "true");
        EXPECT_THAT(at(id++, "/result/content/0/text"), HasSubstr(each.second));
    }
    EXPECT_THAT(at(9, "/error/message"), HasSubstr("did you mean 'top'?"));
}

TEST_F(Mcp, ALongAnswerIsCutAndSaysSo) {
    converse({demoDir()},
             call(1, "spans", R"({"limit":0})") +
                 call(2, "sql", R"-({"query":"SELECT hex(zeroblob(500000)) AS long"})-") +
                 call(3, "top", R"({"limit":1})"));
    for (const int id : {1, 2, 3}) {
        EXPECT_LE(answerAt(id, "").size(), 32U << 10);
        EXPECT_EQ(answerAt(id, "/truncated"), "true");
    }
    EXPECT_THAT(answerAt(1, "/cut"),
                testing::ContainsRegex("spans: the first [0-9]+ of 1000 .*more spans"));
    EXPECT_THAT(answerAt(2, "/cut"), HasSubstr("1 text cut after 1000 bytes"));
    EXPECT_THAT(answerAt(3, "/cut"), HasSubstr("more functions"));
}

TEST_F(Mcp, ACancelledCallGetsNoReplyAndAnEndlessOneIsStopped) {
    const auto* endless =
        R"({"query":"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"})";
    const auto source = folder.write("p", "a 1\n");
    converse({source, "--sql-timeout", "0s"},
             call(1, "sql", endless) +
                 R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})"
                 "\n" +
                 call(2, "top"));
    EXPECT_FALSE(replies.contains(1));
    EXPECT_EQ(answerAt(2, "/total"), "1");
    converse({source, "--sql-timeout", "10ms"}, call(3, "sql", endless));
    EXPECT_THAT(at(3, "/result/content/0/text"), HasSubstr("stopped after 10ms"));
}

TEST_F(Mcp, AFileThatChangedIsReadAgain) {
    const auto source = folder.write("p", "a 1\n");
    const auto pipe = folder / "input";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    Process server(
        {"sh", "-c", R"(exec "$0" mcp "$1" <"$2")", spanfireCommand({})[0], source, pipe});
    std::ofstream input(pipe);
    input << call(1, "top") << std::flush;
    server.waitForLine(R"("id":1)");
    folder.write("p", "a 20\n");
    input << call(2, "top");
    input.close();
    keep(server.wait());
    EXPECT_EQ(answerAt(1, "/total"), "1");
    EXPECT_EQ(answerAt(2, "/total"), "20");
}

} // namespace
} // namespace spanfire::test
