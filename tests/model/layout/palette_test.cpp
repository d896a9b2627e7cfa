#include "model/layout/palette.h"

#include "model/layout/frame_names.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace spanfire::layout {
namespace {

std::string numberedService(std::uint64_t number) {
    return fmt::format("service-{}", number);
}

/// One trace in which service N is called by service N / 3.
data::Batch treeOfServices(std::uint64_t count) {
    test::Story story;
    for (std::uint64_t id = 1; id <= count; ++id)
        story.service(numberedService(id)).span({.id = id, .parent = id / 3});
    return story.batch();
}

TEST(Palette, NoColourComesTwiceUntilAllAreUsed) {
    const Palette palette(*test::datasetOf({treeOfServices(Swatch::kCount)}));
    std::set<int> used;
    for (std::uint64_t id = 1; id <= Swatch::kCount; ++id)
        used.insert(palette.of(numberedService(id)).index);
    EXPECT_EQ(used.size(), Swatch::kCount);
}

TEST(Palette, ACallerAndItsCalleeDifferAndNewDataKeepsTheColours) {
    const Palette early(*test::datasetOf({treeOfServices(8)}));
    const Palette late(*test::datasetOf({treeOfServices(200)}), early);
    for (std::uint64_t id = 3; id <= 200; ++id)
        EXPECT_NE(late.of(numberedService(id)).index, late.of(numberedService(id / 3)).index) << id;
    for (std::uint64_t id = 1; id <= 8; ++id)
        EXPECT_EQ(late.of(numberedService(id)).index, early.of(numberedService(id)).index) << id;
}

TEST(Palette, AServiceDiffersFromTheDatabasesThatItCalls) {
    test::Story story;
    story.service("shop").span({.id = 1});
    for (std::uint64_t id = 2; id <= Swatch::kCount; ++id)
        story.span({.id = id,
                    .parent = 1,
                    .kind = data::SpanKind::Client,
                    .attributes = {{"db.system", numberedService(id)}}});
    const Palette palette(*test::datasetOf({story.batch()}));
    std::set<int> used;
    for (std::uint64_t id = 2; id <= Swatch::kCount; ++id)
        used.insert(palette.of(numberedService(id)).index);
    EXPECT_FALSE(used.contains(palette.of("shop").index));
    EXPECT_GT(used.size(), Swatch::kCount / 2) << "names alone give only the light colours";
}

TEST(Palette, PackagesThatCallEachOtherDiffer) {
    std::mt19937 random(1);
    std::vector<test::SampleSpec> samples;
    std::vector<std::pair<std::string, std::string>> calls;
    for (int at = 0; at < 150; ++at) {
        const auto caller = fmt::format("outer{}.", random() % 30);
        const auto callee = fmt::format("inner{}.", random() % 30);
        samples.push_back({fmt::format("{}run;{}work", caller, callee)});
        calls.emplace_back(caller, callee);
    }
    test::Story story;
    story.profile(samples);
    const Palette palette(*test::datasetOf({story.batch()}));
    for (const auto& [caller, callee] : calls)
        EXPECT_NE(palette.of(caller).index, palette.of(callee).index) << caller << callee;
}

} // namespace
} // namespace spanfire::layout
