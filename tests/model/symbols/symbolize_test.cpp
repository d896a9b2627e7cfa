#include "model/symbols/symbolize.h"

#include "model/data/mapping_attributes.h"
#include "model/query/asking.h"
#include "support/output.h"

#include <gmock/gmock.h>

#include <sstream>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;
using Stacks = std::map<std::string, std::int64_t>;

constexpr auto kBuildId = "00112233445566778899aabbccddeeff00112233";

/// Prints an address within `inner`, as the program sees it and as its file does, and its mapping.
constexpr auto kProgram = R"(#include <cstdio>
#include <link.h>
namespace shop {
[[gnu::noinline]] unsigned long here() { return (unsigned long)__builtin_return_address(0) - 1; }
volatile unsigned long sink;
[[gnu::always_inline]] inline void inner() {
    sink = here();
}
template <class T> [[gnu::noinline]] void outer(T) {
    inner();
}
}
int main() {
    shop::outer(1);
    unsigned long at = shop::sink, start, end, offset;
    FILE* maps = std::fopen("/proc/self/maps", "r");
    while (std::fscanf(maps, "%lx-%lx %*s %lx%*[^\n]", &start, &end, &offset) == 3)
        if (start <= at && at < end)
            std::printf("%lu %lu %lu %lu %lu", at, at - _r_debug.r_map->l_addr, start, end, offset);
}
)";

class Symbols : public testing::Test {
protected:
    void compile(const std::string& kind = "-pie") {
        fs::create_directories(folder / "bin/deeper");
        outputOf({"g++", "-O1", "-g", kind, std::string("-Wl,--build-id=0x") + kBuildId, "-o",
                  binary, folder.write("shop.cpp", kProgram)});
        std::istringstream(outputOf({binary})) >> address >> ownAddress >> mapping.memoryStart >>
            mapping.memoryLimit >> mapping.fileOffset;
    }

    /// As pprof has it, or with `mappingAttributes` as the eBPF profiler does.
    data::Batch sampleIn(const std::string& buildId, const Labels& mappingAttributes = {}) const {
        Story story;
        auto& builder = story.builder();
        auto mapped = mapping;
        mapped.file = builder.intern(mappedPath);
        mapped.buildId = builder.intern(buildId);
        mapped.attributes = story.attributes(mappingAttributes);
        data::Location location{builder.intern(mapped), address};
        if (!mappingAttributes.empty())
            location = {location.mapping,
                        ownAddress,
                        {},
                        story.attributes({{"profile.frame.type", "native"}})};
        const auto id = builder.intern(location);
        story.profile({{"", 5}}).samples.stack[0] = builder.stack({&id, 1});
        return story.batch();
    }

    void storeSample(const std::string& buildId, const Labels& mappingAttributes = {}) const {
        storeBatches(open(), {sampleIn(buildId, mappingAttributes)});
    }

    std::shared_ptr<store::Workspace> open() const {
        return must(store::Workspace::open(folder / "work.spanfire", store::Access::Write));
    }

    /// Reads the workspace afresh, so that what shows was kept in it.
    std::shared_ptr<const query::Dataset> symbolized() const {
        {
            ingest::Ingest ingest(open());
            EXPECT_THAT(
                ingest::importInputs(ingest, {}, {.symbolFolders = {folder / "bin"}}).errors,
                testing::IsEmpty());
        }
        return std::make_shared<const query::Dataset>(must(open()->snapshot()));
    }

    static Stacks stacksIn(const query::Dataset& data) {
        return foldedOf(data, must(query::selectSamples(data, {})).tree);
    }

    TempDir folder;
    fs::path binary = folder / "bin/deeper/any name";
    std::string mappedPath = "/opt/shop";
    std::uint64_t address = 0;
    std::uint64_t ownAddress = 0;
    data::Mapping mapping;
    const Stacks whole{{"shop::outer<int>;shop::inner", 5}};
};

TEST_F(Symbols, InlinedFramesGetTheirNamesAndLines) {
    compile();
    storeSample(kBuildId);
    const auto data = symbolized();
    EXPECT_EQ(stacksIn(*data), whole);
    const auto& dictionary = data->dictionary();
    const auto leaf = dictionary[data->rowsOf(0).seek(0).stack()].location;
    const auto lines = dictionary[dictionary[leaf].lines];
    ASSERT_EQ(lines.size(), 2U);
    EXPECT_EQ(std::pair(lines[0].line, lines[1].line), std::pair(7L, 10L));
    EXPECT_THAT(std::string(dictionary[dictionary[lines[0].function].file]),
                testing::EndsWith("shop.cpp"));
    EXPECT_THAT(symbols::missingBinaries(dictionary), testing::IsEmpty());

    storeSample(kBuildId); // Symbols are no part of a profile's identity.
    EXPECT_EQ(stacksIn(*symbolized()), whole);
}

TEST_F(Symbols, ABatchGetsThemAsItArrivesOnceAFolderHasItsBinary) {
    compile();
    symbols::Symbolizer symbolizer({});
    auto batch = sampleIn(kBuildId);
    symbolizer.addSymbolsTo(batch);
    EXPECT_TRUE(batch.symbols.empty());

    symbolizer.addFolder(folder / "bin");
    symbolizer.addSymbolsTo(batch);
    const auto workspace = open();
    ingest::Ingest ingest(workspace);
    must(ingest.offer(batch, {}));
    ingest.drain();
    EXPECT_EQ(stacksIn(query::Dataset(must(workspace->snapshot()))), whole);
}

TEST_F(Symbols, AnotherBuildIsNotUsedAndIsReportedMissing) {
    compile();
    storeSample("ffff");
    const auto data = symbolized();
    EXPECT_EQ(stacksIn(*data), (Stacks{{fmt::format("shop+0x{:x}", ownAddress), 5}}));
    EXPECT_THAT(symbols::missingBinaries(data->dictionary()),
                testing::ElementsAre(symbols::MissingBinary{"/opt/shop", "ffff", 1}));
}

TEST_F(Symbols, ADebugFileAloneServesAProgramAtAFixedAddress) {
    compile("-no-pie");
    outputOf({"objcopy", "--only-keep-debug", binary, folder / "bin/shop.debug"});
    fs::remove(binary);
    storeSample(kBuildId);
    EXPECT_EQ(stacksIn(*symbolized()), whole);
}

TEST_F(Symbols, WithoutDwarfTheSymbolTableNamesTheOuterFunction) {
    compile();
    outputOf({"objcopy", "--strip-debug", binary});
    storeSample(kBuildId);
    EXPECT_EQ(stacksIn(*symbolized()), (Stacks{{"shop::outer<int>", 5}}));
}

TEST_F(Symbols, TheEbpfProfilersHashFindsABinaryToo) {
    compile("-no-pie");
    const auto bytes = readAll(binary);
    const auto hashed =
        bytes.substr(0, 4096) + bytes.substr(bytes.size() - 4096) + toBytes(SpanId{bytes.size()});
    storeSample("", {{"process.executable.build_id.htlhash",
                      run({"sha256sum"}, {}, hashed).out.substr(0, 32)}});
    const auto data = symbolized();
    EXPECT_EQ(stacksIn(*data), whole);
    EXPECT_EQ(data->frames()[*data->frames().find("shop::inner")].kind, query::FrameKind::Native);
}

TEST_F(Symbols, DwarfMayBeCompressedWithZstd) {
    compile();
    outputOf({"objcopy", "--compress-debug-sections=zstd", binary});
    storeSample(kBuildId);
    EXPECT_EQ(stacksIn(*symbolized()), whole);
}

TEST_F(Symbols, AFrameWithATypeMayHaveTheAddressOfTheRunningProcess) {
    compile();
    ownAddress = address;
    storeSample(kBuildId, {{"any", "attribute"}});
    EXPECT_EQ(stacksIn(*symbolized()), whole);
}

TEST_F(Symbols, FirefoxsAddressesCountFromTheFirstLoadedByte) {
    compile("-no-pie");
    ownAddress -= mapping.memoryStart - mapping.fileOffset;
    storeSample(kBuildId, {{std::string(data::kRelativeAddresses), "true"}});
    EXPECT_EQ(stacksIn(*symbolized()), whole);
}

TEST_F(Symbols, TheMappingsPathServesOnlyItsOwnBuildAndNoReceivedData) {
    compile();
    mappedPath = binary;
    EXPECT_EQ(symbols::symbolize(sampleIn(kBuildId).dictionary, {}).batch.symbols.size(), 1U);
    EXPECT_TRUE(symbols::symbolize(sampleIn("ffff").dictionary, {}).batch.symbols.empty());
    for (const auto* buildId : {kBuildId, ""}) {
        auto received = sampleIn(buildId);
        symbols::Symbolizer({}).addSymbolsTo(received);
        EXPECT_TRUE(received.symbols.empty());
    }
}

TEST_F(Symbols, WithoutABuildIdTheNameMatchesIfOneBuildFits) {
    compile();
    const auto outcome = [&](const std::vector<std::string>& folders) {
        const auto found = symbols::symbolize(sampleIn("").dictionary, {folders});
        return fmt::format("{} {}", found.batch.symbols.size(), found.warnings.at(0));
    };
    using testing::StartsWith;
    mappedPath = binary;
    EXPECT_THAT(outcome({}), StartsWith("1 any name: matched by name"));
    mappedPath = "/opt/any name";
    EXPECT_THAT(outcome({folder / "bin"}), StartsWith("1 any name: matched by name"));

    outputOf({"objcopy", "--remove-section=.note.gnu.build-id", binary, folder / "bin/any name"});
    EXPECT_THAT(outcome({folder / "bin"}), StartsWith("0 any name: several builds"));
    mapping.memoryLimit += 4096;
    EXPECT_THAT(outcome({binary}),
                StartsWith("0 any name: the file of that name is of another build"));
}

} // namespace
} // namespace spanfire::test
