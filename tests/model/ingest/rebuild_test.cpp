#include "model/data/attributes.h"
#include "model/data/fingerprints.h"
#include "model/formats/otlp/request.h"
#include "model/ingest/import.h"
#include "model/ingest/prepare.h"
#include "model/ingest/rebuild.h"
#include "support/files.h"
#include "support/results.h"
#include "support/story.h"

#include <gmock/gmock.h>
#include <protozero/pbf_writer.hpp>

#include <csignal>

namespace spanfire::test {
namespace {

using formats::otlp::Revision;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// One sample in the layout of 1.9, linked to a span, in a profile without a resource. With a value
/// of 0 it fits 1.10 as well, which takes the link's index for a value of 1.
std::string messageOfV9(const std::string& type, std::int64_t value = 0) {
    using protozero::pbf_writer;
    std::string bytes;
    pbf_writer root(bytes);
    {
        pbf_writer resource(root, 1);
        pbf_writer scope(resource, 2);
        pbf_writer profile(scope, 2);
        pbf_writer(profile, 1).add_int32(1, 1);
        profile.add_fixed64(3, kEpochNs);
        pbf_writer sample(profile, 2);
        sample.add_int64(2, value);
        sample.add_int32(4, 1);
    }
    {
        pbf_writer tables(root, 2);
        for (const int table : {1, 2, 3, 4, 6, 7})
            tables.add_message(table, std::string());
        tables.add_string(5, "");
        tables.add_string(5, type);
        pbf_writer link(tables, 4);
        link.add_bytes(1, "sixteen bytes id");
        link.add_bytes(2, "an id ok");
    }
    return bytes;
}

class Rebuild : public testing::Test {
protected:
    void importAs(const std::string& name, const std::string& bytes,
                  const ingest::ImportOptions& options = {.revision = Revision::V10}) {
        ingest::Ingest queue(workspace);
        const ingest::Input input{name, bytes};
        for (const auto& error : ingest::importInputs(queue, {&input, 1}, options).errors)
            FAIL() << error.message;
    }

    /// "type=value linked service <source@revision ...>" for each profile.
    std::vector<std::string> profiles() const {
        const auto snapshot = must(workspace->snapshot());
        std::vector<std::string> all;
        for (std::uint32_t at = 0; const auto& stored : snapshot->profiles) {
            const auto profile = store::readProfile(*snapshot, at++);
            auto line = fmt::format("{}={}{}", snapshot->dictionary[profile.types.at(0).type],
                                    profile.samples.values.at(0).at(0),
                                    profile.links.size() > 1 ? " linked" : "");
            if (const auto service = data::serviceName(snapshot->dictionary, profile.resource);
                !service.empty())
                line += fmt::format(" of {}", service);
            for (const auto id : stored.sources)
                line += fmt::format(" {}@{}", snapshot->sources[raw(id)].name,
                                    snapshot->sources[raw(id)].revision);
            all.push_back(line);
        }
        return all;
    }

    TempDir folder;
    const std::filesystem::path path = folder / "work.spanfire";
    std::shared_ptr<store::Workspace> workspace =
        must(store::Workspace::open(path, store::Access::Write));
};

TEST_F(Rebuild, MendsAMisreadRevisionAndKeepsSourcesAndGivenResources) {
    importAs("a", messageOfV9("cpu"));
    importAs("copy", messageOfV9("cpu"));
    importAs("b", messageOfV9("wall"),
             {.resource = {{"service.name", "shop"}}, .revision = Revision::V10});
    ASSERT_THAT(profiles(), ElementsAre("cpu=1 a@1.10 copy@1.10", "wall=1 of shop b@1.10"));

    const auto report = must(ingest::rebuild(*workspace, {.revision = Revision::V9}));
    EXPECT_THAT(profiles(),
                ElementsAre("cpu=0 linked a@1.9 copy@1.9", "wall=0 linked of shop b@1.9"));
    EXPECT_EQ(must(workspace->snapshot())->sources.size(), 3U);
    EXPECT_EQ(std::tuple(report.originals, report.unchanged, report.removed, report.added),
              std::tuple(3, 0, 2, 2));

    importAs("a", messageOfV9("cpu"), {.revision = Revision::V9});
    EXPECT_EQ(profiles().size(), 2U) << "the mended profile is known when it comes again";
    must(ingest::rebuild(*workspace, {.revision = Revision::V10}));
    EXPECT_THAT(profiles(), ElementsAre("cpu=1 a@1.10 copy@1.10", "wall=1 of shop b@1.10"));
}

TEST_F(Rebuild, KeepsAllThatCameWithoutAMessage) {
    Story story;
    story.service("shop").span({.id = 7});
    story.log(1, "started");
    story.metric(1, "load", 2);
    story.profile({{"main;work", 5}});
    auto other = story.batch();
    other.symbols.push_back({data::LocationId{1}, data::LinesId{2}});
    // The misread profile, but from a source that is not decoded again.
    auto twin = must(formats::otlp::decodeRequest(formats::otlp::Signal::Profiles,
                                                  formats::otlp::Encoding::Protobuf,
                                                  messageOfV9("wall"), Revision::V10));
    twin.source = {"twin", "pprof"};
    twin.original.clear();
    importAs("a", messageOfV9("wall"));
    const auto storeBoth = [&] {
        store::Counts added;
        ingest::Ingest queue(workspace);
        for (const auto& batch : {other, twin})
            must(queue.offer(batch, [&](const auto& receipt) { added += receipt->added; }));
        queue.drain();
        return added;
    };
    const auto others = [&] {
        const auto all = must(workspace->snapshot());
        const data::Fingerprints hash(all->dictionary);
        return std::vector{hash.of(all->spans[0]), hash.of(all->logs[0]), hash.of(all->metrics[0]),
                           hash.of(all->symbols[0])};
    };
    storeBoth();
    const auto before = others();

    must(ingest::rebuild(*workspace, {.revision = Revision::V9}));
    EXPECT_THAT(profiles(), UnorderedElementsAre("wall=1 twin@", "cpu=5 of shop story@",
                                                 "wall=0 linked a@1.9"));
    EXPECT_EQ(others(), before);
    EXPECT_EQ(storeBoth(), store::Counts{});
}

TEST_F(Rebuild, WithoutARevisionItKeepsAChoiceAndChangesNothing) {
    importAs("chosen", messageOfV9("cpu"));
    importAs("certain", messageOfV9("wall", 50), {});
    importAs("text", R"({"result": {"resourceProfiles": [{"scopeProfiles": [{"profiles": [
        {"sampleType": {"typeStrindex": 1}, "samples": [{"values": ["3"]}]}]}]}],
        "dictionary": {"stringTable": ["", "heap"], "stackTable": [{}]}}})");
    const auto before = must(workspace->snapshot());
    const auto report = must(ingest::rebuild(*workspace));
    EXPECT_EQ(std::pair(report.originals, report.unchanged), (std::pair<long, long>(3, 3)));
    EXPECT_EQ(must(workspace->snapshot()), before);
}

TEST_F(Rebuild, OneMessageThatFailsUndoesAllAndCanBeLeftOut) {
    importAs("either", messageOfV9("cpu"), {.revision = Revision::V9});
    importAs("only-old", messageOfV9("wall", 50), {});
    const auto before = profiles();
    EXPECT_THAT(errorOf(ingest::rebuild(*workspace, {.revision = Revision::V10})),
                HasSubstr("nothing was changed, since a message from only-old"));
    EXPECT_EQ(profiles(), before);

    importAs("misread", messageOfV9("heap"));
    const auto report =
        must(ingest::rebuild(*workspace, {.revision = Revision::V9, .only = Revision::V10}));
    EXPECT_EQ(report.originals, 1);
    EXPECT_THAT(profiles(), ElementsAre(before[0], before[1], "heap=0 linked misread@1.9"));
}

TEST_F(Rebuild, AKillHalfWayLeavesTheWorkspaceAsItWas) {
    importAs("a", messageOfV9("cpu"));
    importAs("b", messageOfV9("wall"));
    const auto before = profiles();
    workspace.reset();
    // More than SQLite caches, so that a part of the change has reached the file.
    Story story;
    auto& payload = story.profile({{"main"}}).payload;
    for (std::uint64_t word = 1; payload.size() < (16 << 20);)
        payload += std::to_string(word = data::Fingerprints::combine(word, word));
    const auto dieAtTheSecond = [&](const store::Original& original) {
        if (original.source.name == "b")
            std::raise(SIGKILL);
        return std::optional(ingest::prepare(story.batch(), store::Arrival::Imported));
    };
    EXPECT_EXIT(must(store::replayOriginals(
                    *must(store::Workspace::open(path, store::Access::Write)), dieAtTheSecond)),
                testing::KilledBySignal(SIGKILL), "");
    EXPECT_GT(std::filesystem::file_size(path.string() + "-wal"), 1U << 20);
    workspace = must(store::Workspace::open(path, store::Access::Read));
    EXPECT_EQ(profiles(), before);
}

} // namespace
} // namespace spanfire::test
