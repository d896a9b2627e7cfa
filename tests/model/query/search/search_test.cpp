#include "model/query/search/span_search.h"
#include "model/query/search/suggestions.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using query::Search;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Search, TakesTextOrARegularExpression) {
    const struct {
        std::string_view typed, finds, misses;
    } cases[] = {
        {"promo", "Rules.matchPromo", "Rules.match"},
        {"Promo", "matchPromo", "promote"},
        {"ÉTÉ", "ÉTÉ", "été"},
        {"parse|encode", "json.Encode", "json.Decode"},
        {"^run", "runtime.gc", "Thread.run"},
        {R"(match\S+$)", "Rules.MatchPromo", "match"},
        {"(*Server).Serve", "http.(*Server).Serve", "http.Server.Serve"},
        {"Outer$Inner", "Outer$Inner.run", "OuterInner"},
        {"Cache[int]", "main.Cache[int].Get", "main.Cache.Get"},
        {"\"Cache[int]\"", "main.Cache[int].Get", "main.Cachei"},
        {"operator()", "Less::operator()", "Less::operator="},
        {"operator==", "std::operator==", "std::operator<"},
        {"vector<int>::at", "std::vector<int>::at", "std::vector<long>::at"},
    };
    for (const auto& [typed, finds, misses] : cases) {
        SCOPED_TRACE(typed);
        const Search search(typed);
        EXPECT_TRUE(search.matches(finds));
        EXPECT_FALSE(search.matches(misses));
        const auto chip = must(query::Pattern::compile(search.pattern()));
        EXPECT_TRUE(chip.isFoundIn(finds) && !chip.isFoundIn(misses));
        if (!typed.starts_with('"')) {
            EXPECT_EQ(query::readablePattern(search.pattern()), typed);
        }
    }
    EXPECT_EQ(query::readablePattern(query::exactPattern("a.(*b).c")), "a.(*b).c");
    EXPECT_EQ(query::readablePattern(R"(a\d|b)"), R"(a\d|b)");
}

TEST(Search, AMatcherOrNothingLeavesFunctionsAlone) {
    for (const auto* typed : {"", "  ", "tier=", "tier=gold", "tier=~(", "span.duration>1s"}) {
        EXPECT_FALSE(Search(typed).findsNames()) << typed;
        EXPECT_TRUE(Search(typed).matches("main")) << typed;
    }
    EXPECT_FALSE(Search("tier=~(").matcher());
    EXPECT_EQ(Search("tier=gold").matcher()->value, "gold");
}

TEST(SpanSearch, FindsSpansByNameServiceAndOwnAttributes) {
    Story story;
    story.service("shop").span({.id = 1, .name = "GET /cart", .attributes = {{"tier", "gold"}}});
    story.span({.id = 2, .parent = 1, .name = "render", .durationNs = 5 * kMs});
    story.service("db").span(
        {.id = 3, .parent = 1, .name = "SELECT", .attributes = {{"db.table", "carts"}}});
    const auto data = datasetOf({story.batch()});
    const auto found = [&](std::string_view typed) {
        query::SpanSearch search(*data, Search(typed));
        std::vector<std::uint64_t> ids;
        for (const auto span : data->spans().all())
            if (search.matches(span))
                ids.push_back(raw(data->spans()[span].id));
        std::ranges::sort(ids);
        return ids;
    };
    EXPECT_THAT(found("cart"), ElementsAre(1, 3));
    EXPECT_THAT(found("^(render|select)$"), ElementsAre(2, 3));
    EXPECT_THAT(found("shop"), ElementsAre(1, 2));
    EXPECT_THAT(found("tier=gold"), ElementsAre(1));
    EXPECT_THAT(found("tier!=free"), ElementsAre(1));
    EXPECT_THAT(found("span.duration<10ms"), ElementsAre(2));
    EXPECT_THAT(found("service.name=db"), ElementsAre(3));
    EXPECT_THAT(found(""), IsEmpty());
    EXPECT_THAT(found("tier="), IsEmpty());
}

TEST(Suggestions, CompleteKeysThenTheirValuesAndRankFunctionsByCost) {
    Story story;
    story.service("shop").span({.id = 1, .name = "price", .attributes = {{"tier", "gold"}}});
    story.span({.id = 2, .name = "price", .attributes = {{"tier", "old"}}});
    story.profile({{.stack = "main;reprice", .value = 1, .labels = {{"tenant", "acme"}}},
                   {.stack = "main;price", .value = 3}});
    const auto data = datasetOf({story.batch()});
    const auto suggest = [&](std::string_view typed) {
        return must(query::suggest(*data, {}, typed));
    };
    const auto values = [&](std::string_view typed) {
        std::vector<std::string> texts;
        for (const auto& matcher : suggest(typed).values)
            texts.push_back(toText(matcher));
        return texts;
    };
    EXPECT_THAT(suggest("^t").keys, ElementsAre("tier", "tenant"));
    EXPECT_THAT(values("tier="), ElementsAre("tier=gold", "tier=old"));
    EXPECT_THAT(values("tier!=ol"), ElementsAre("tier!=old", "tier!=gold"));
    EXPECT_THAT(values("span.name="), ElementsAre("span.name=price"));
    EXPECT_THAT(values("acm"), ElementsAre("tenant=acme"));

    const auto price = suggest("price");
    ASSERT_EQ(price.functionCount, 2);
    EXPECT_EQ(price.functions[0].label, "price");
    EXPECT_EQ(price.functions[0].share, 0.75);
    EXPECT_EQ(price.spanCount, 2);
    EXPECT_EQ(price.operations.at(0).spans, 2);
}

} // namespace
} // namespace spanfire::test
