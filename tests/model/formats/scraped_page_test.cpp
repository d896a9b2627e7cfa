#include "model/formats/pprof/scraped_page.h"

#include "support/loaded.h"
#include "support/results.h"
#include "support/wire.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

constexpr std::int64_t kTenSecondsNs = 10'000'000'000;

class Scraped : public testing::Test {
protected:
    /// The next reading, ten seconds on. Each stack is one frame, and has its value in all types.
    Loaded read(const std::vector<std::pair<std::string, std::int64_t>>& rows, bool stored = true) {
        Wire profile;
        std::vector<std::string> strings{"", "bytes", "/srv/shop"};
        for (const auto& type : types) {
            profile.message(1, Wire().varint(1, std::ssize(strings)).varint(2, 1));
            strings.push_back(type);
        }
        for (const auto& [function, value] : rows) {
            const auto id = std::ssize(strings);
            profile.message(2, Wire().packed(1, {id}).packed(2, std::vector(types.size(), value)))
                .message(4, Wire().varint(1, id).varint(3, id).message(4, Wire().varint(1, id)))
                .message(5, Wire().varint(1, id).varint(2, id));
            strings.push_back(function);
        }
        timeNs += kTenSecondsNs;
        profile.message(3, Wire().varint(1, 1).varint(5, 2)).texts(6, strings).varint(9, timeNs);
        Loaded loaded{{must(page.decode(profile.binary(), 4096))}};
        if (stored)
            page.advance();
        return loaded;
    }

    formats::pprof::ScrapedPage page{"mutex", "", "host:1"};
    std::vector<std::string> types{"delay"};
    std::int64_t timeNs = kTodayNs;
};

TEST_F(Scraped, ACounterGivesItsGrowthSinceTheLastStoredReading) {
    EXPECT_TRUE(read({{"a", 100}, {"b", 50}}).batch().profiles.empty());
    const auto second = read({{"c", 1}, {"b", 50}, {"a", 60}, {"a", 47}});
    EXPECT_EQ(second.stacks("mutex_duration:bytes"), (Stacks{{"a", 7}, {"c", 1}}));
    EXPECT_EQ(second.profile().timeNs, kTodayNs + kTenSecondsNs);
    EXPECT_EQ(second.profile().durationNs, kTenSecondsNs);

    read({{"a", 110}, {"b", 50}, {"c", 1}}, false);
    const auto fourth = read({{"a", 112}, {"b", 50}, {"c", 1}});
    EXPECT_EQ(fourth.stacks(), (Stacks{{"a", 5}}));
    EXPECT_EQ(fourth.profile().durationNs, 2 * kTenSecondsNs);
}

TEST_F(Scraped, AfterARestartTheReadingCountsWholeEvenIfItsTotalIsLarger) {
    read({{"a", 100}, {"b", 50}});
    EXPECT_EQ(read({{"a", 400}, {"b", 20}}).stacks(), (Stacks{{"a", 400}, {"b", 20}}));
    EXPECT_EQ(read({{"a", 3}}).stacks(), (Stacks{{"a", 3}}));
}

TEST_F(Scraped, AStrayStackIsNoRestart) {
    read({{"a", 1000}, {"b", 1}});
    EXPECT_EQ(read({{"a", 1002}}).stacks(), (Stacks{{"a", 2}}));
}

TEST_F(Scraped, StatesStayAsTheyAreAndTheBinaryNamesTheService) {
    types = {"alloc_space", "inuse_space"};
    EXPECT_EQ(read({{"a", 10}}).totals(),
              (Stacks{{"alloc_space:bytes", 0}, {"inuse_space:bytes", 10}}));
    const auto second = read({{"a", 12}});
    EXPECT_EQ(second.totals(), (Stacks{{"alloc_space:bytes", 2}, {"inuse_space:bytes", 12}}));
    EXPECT_THAT(second.describe(second.batch().dictionary[second.profile().resource].attributes),
                testing::AllOf(testing::HasSubstr("service.name=shop"),
                               testing::HasSubstr("service.instance.id=host:1")));
    EXPECT_THAT(errorOf(page.decode("<html>", 99)), testing::HasSubstr("a web page"));
}

} // namespace
} // namespace spanfire::test
