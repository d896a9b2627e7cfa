#include "model/store/outbox.h"
#include "model/store/schema.h"
#include "model/store/workspace_file.h"

namespace spanfire::test {
namespace {

/// The release of format 1 received the demo's pricing.* files, with the profile as OTLP, while its
/// forwarding could not get through. It then imported that profile as pricing.binpb.
class Format1 : public WorkspaceFile {
protected:
    Format1() { fs::copy_file(sourceDir() / "tests/data/format-1-received.spanfire", path); }

    static std::array<std::size_t, 4> sizesOf(Workspace& workspace) {
        const auto all = must(workspace.snapshot());
        return {all->profiles.size(), all->spans.size(), all->logs.size(), all->metrics.size()};
    }
};

std::string columnsIn(const fs::path& file) {
    return must(store::Database::open(file, store::Database::Mode::Read))
        ->bytes("SELECT group_concat(line) FROM (SELECT s.name || ' ' || coalesce(c.name || c.type "
                "|| c.\"notnull\" || c.pk, '') AS line FROM sqlite_schema AS s "
                "LEFT JOIN pragma_table_info(s.name) AS c ORDER BY s.name, c.cid)");
}

TEST_F(Format1, MigratingGivesTheCurrentTablesAndKeepsEveryRecordAndKey) {
    const auto before = sizesOf(*open(Access::Read));
    EXPECT_EQ(before[1], 1520U);
    {
        const auto workspace = open(Access::Write);
        EXPECT_EQ(must(must(store::Outbox::open(*workspace))->backlogs())[1].waiting, 1520);
        ingest::Ingest ingest(workspace);
        for (const auto* name : {"traces.binpb", "logs.jsonl", "metrics.jsonl"}) {
            const ingest::Input input{demoDir() / fmt::format("pricing.{}", name)};
            const auto report = ingest::importInputs(ingest, {&input, 1});
            EXPECT_EQ(report.added, store::Counts{}) << name;
            EXPECT_NE(report.repeated, store::Counts{}) << name;
        }
        EXPECT_EQ(sizesOf(*workspace), before);
    }
    must(Workspace::open(folder / "new", Access::Write));
    EXPECT_THAT(columnsIn(path), HasSubstr("also_imported"));
    EXPECT_EQ(columnsIn(path), columnsIn(folder / "new"));
}

TEST_F(Format1, AMigrationThatFailsHalfWayLeavesFormat1) {
    const auto before = sizesOf(*open(Access::Read));
    alter("CREATE TABLE coverage (x)"); // In the way of the last step.
    EXPECT_FALSE(Workspace::open(path, Access::Write));
    EXPECT_EQ(sizesOf(*open(Access::Read)), before);
    alter("DROP TABLE coverage");
    EXPECT_EQ(sizesOf(*open(Access::Write)), before);
}

TEST_F(Format1, AProfileThatWasAlsoImportedSurvivesRetention) {
    const auto workspace = must(open(Access::Read)->temporaryCopy());
    const auto profiles = sizesOf(*workspace)[0];
    ASSERT_GT(profiles, 0U);
    workspace->setRetention({.maxBytes = 1});
    ingest::Ingest ingest(workspace);
    receiveBatch(ingest, everySignal());
    EXPECT_THAT(sizesOf(*workspace), testing::ElementsAre(profiles + 1, 1, 1, 1));
}

TEST_F(Format1, AFileThatReadsDifferentlyNowIsNotCountedTwiceInSilence) {
    alter("UPDATE source SET name = 'old', format = 'folded', revision = '' "
          "WHERE name = 'pricing.binpb'");
    ingest::Ingest ingest(open(Access::Write));
    const std::vector<ingest::Input> inputs{{"old", "main;a 1\n"}, {"new", "main;b 1\n"}};
    EXPECT_THAT(ingest::importInputs(ingest, inputs).warnings,
                testing::ElementsAre(testing::StartsWith("old: an earlier release")));
}

/// What each profile holds, and what a narrow read finds around one span.
std::vector<std::uint64_t> profilesAndOneTrace(Workspace& workspace) {
    const auto whole = must(workspace.snapshot());
    const data::Fingerprints hash(whole->dictionary);
    std::vector<std::uint64_t> found;
    found.reserve(whole->profiles.size() + 1);
    for (std::uint32_t at = 0; at < whole->profiles.size(); ++at)
        found.push_back(hash.ofProfile(store::readProfile(*whole, at)));
    const auto trace = whole->spans[0].trace;
    const auto narrow = must(workspace.snapshot({.span = whole->spans[0].id}));
    found.push_back(std::ranges::count(narrow->spans, trace, &data::Span::trace));
    EXPECT_EQ(found.back(), std::ranges::count(whole->spans, trace, &data::Span::trace));
    return found;
}

TEST_F(WorkspaceFile, EachEarlierFormatReadsTheSameOnceMigratedAndThenReadsNarrowly) {
    for (const auto* name : {"format-1.spanfire", "format-2.spanfire", "format-3.spanfire"}) {
        SCOPED_TRACE(name);
        folder.write("work.spanfire", readAll(sourceDir() / "tests/data" / name));
        const auto before = profilesAndOneTrace(*open(Access::Read));
        const auto workspace = open(Access::Write);
        EXPECT_EQ(profilesAndOneTrace(*workspace), before);
        const auto whole = must(workspace->snapshot());
        EXPECT_LT(must(workspace->snapshot({.trace = whole->spans[0].trace}))->spans.size(), 100U);

        storeBatches(workspace, {everySignal()}); // Into the segment that was migrated.
        const auto after = must(open(Access::Read)->snapshot());
        const auto added =
            store::readProfile(*after, static_cast<std::uint32_t>(before.size() - 1));
        EXPECT_EQ(data::Fingerprints(after->dictionary).ofProfile(added),
                  contentOf(everySignal()).back());
    }
}

} // namespace
} // namespace spanfire::test
