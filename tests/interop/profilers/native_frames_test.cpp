// Names for the addresses that real profilers and compilers give.
#include "interop/profilers/recorded.h"
#include "support/waiting.h"

namespace spanfire::test {
namespace {

using NativeFrames = Recorded;
using testing::HasSubstr;
using testing::Not;

TEST_F(NativeFrames, GperftoolsAndJemallocGetNamesFromTheMappingsPath) {
    const auto shop = compiledShop();
    run({shop, "400000000"}, {{"LD_PRELOAD", "libprofiler.so.0"},
                              {"CPUPROFILE", file},
                              {"CPUPROFILE_FREQUENCY", "1000"}});
    const auto cpu = top({file});
    EXPECT_GT(cpu.self.at("price"), 0.8 * cpu.total);
    EXPECT_THAT(cpu.messages, HasSubstr("matched by name"));

    run({shop}, {{"LD_PRELOAD", "libtcmalloc.so.4"}, {"HEAPPROFILE", file}});
    EXPECT_EQ(top({folder / "recording.0001.heap"}).self.at("keep"), 20 << 20);

    std::filesystem::create_directory(folder / "heaps");
    run({shop}, {{"LD_PRELOAD", "libjemalloc.so.2"},
                 {"MALLOC_CONF", "prof:true,prof_final:true,lg_prof_sample:0,prof_prefix:" +
                                     (folder / "heaps/je").string()}});
    EXPECT_EQ(top({folder / "heaps"}).self.at("keep"), 20 << 20);

    std::filesystem::remove(shop);
    EXPECT_THAT(top({file}).messages,
                testing::ContainsRegex("no symbols \\(.*shop.*give --symbols DIR"));
}

TEST_F(NativeFrames, AStrippedGoProgramKeepsItsInlinedFrames) {
    for (const std::string mode : {"exe", "pie"}) {
        outputOf({"go", "build", "-buildmode=" + mode, "-ldflags=-s -w", "-o", folder / "shop",
                  source("shop.go")});
        const auto profile = folder.write("profile", outputOf({folder / "shop", "address"}));
        EXPECT_EQ(outputOf(spanfireCommand({"export", profile, "--format", "folded", "-o", "-"})),
                  "main.outer;main.inner 8\n");
        EXPECT_THAT(
            outputOf(spanfireCommand({"lines", profile, "--function", "main.inner", "--json"})),
            testing::ContainsRegex("\"line\": ?19"));
    }
}

TEST_F(NativeFrames, DebuginfodIsAskedOnlyWithTheFlag) {
    std::filesystem::create_directory(folder / "served");
    const auto served = folder / "served/shop";
    std::filesystem::rename(compiledShop(), served);
    const auto wordAfter = [](const std::string& text, std::string_view mark) {
        const auto start = text.find(mark) + mark.size();
        return text.substr(start, text.find('\n', start) - start);
    };
    const auto buildId = wordAfter(outputOf({"readelf", "-n", served}), "Build ID: ");
    const auto symbols = outputOf({"nm", served});
    const auto price = symbols.substr(symbols.find(" T price") - 16, 16);
    const auto profile = folder.write(
        "profile.json",
        fmt::format(
            R"({{"meta":{{"version":30}},"libs":[{{"name":"shop","codeId":"{}","start":0,"end":65536}}],"threads":[{{
            "stringTable":["0x{}"],"frameTable":{{"schema":{{"location":0}},"data":[[0]]}},
            "stackTable":{{"schema":{{"prefix":0,"frame":1}},"data":[[null,0]]}},
            "samples":{{"schema":{{"stack":0,"time":1}},"data":[[0,1]]}}}}]}})",
            buildId, price));

    outputOf({"cc", "-shared", "-fPIC", "-o", folder / "loopback.so", source("loopback_only.c")});
    Process server({"debuginfod", "-d", folder / "index", "-F", served.parent_path()},
                   {{"DEBUGINFOD_URLS", ""}, {"LD_PRELOAD", folder / "loopback.so"}});
    const auto url =
        "http://127.0.0.1:" + wordAfter(server.waitForLine("loopback port"), "loopback port ");
    Environment environment{{"DEBUGINFOD_URLS", url},
                            {"DEBUGINFOD_CACHE_PATH", folder / "cache"},
                            {"no_proxy", "127.0.0.1"}};
    waitUntil([&] {
        return run({"curl", "--fail", "--noproxy", "*",
                    fmt::format("{}/buildid/{}/debuginfo", url, buildId)})
                   .status == 0;
    });
    EXPECT_THAT(top({profile}, environment).messages, HasSubstr("1 binary has no symbols (shop)"));
    EXPECT_FALSE(std::filesystem::exists(folder / "cache"));

    const auto named = top({profile, "--debuginfod"}, environment);
    EXPECT_EQ(named.self.at("price"), 1);
    EXPECT_THAT(named.messages, Not(HasSubstr("no symbols")));

    environment["DEBUGINFOD_URLS"] = "";
    const auto unnamed = run(spanfireCommand({"top", profile, "--debuginfod"}), environment);
    EXPECT_EQ(unnamed.status, 1);
    EXPECT_THAT(unnamed.err, HasSubstr("set DEBUGINFOD_URLS"));
}

} // namespace
} // namespace spanfire::test
