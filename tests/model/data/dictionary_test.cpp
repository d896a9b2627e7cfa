#include "model/data/attributes.h"
#include "model/data/fingerprints.h"
#include "model/data/translator.h"
#include "support/story.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <map>

namespace spanfire::test {
namespace {

using namespace data;

TEST(Dictionary, EqualStacksAndOnlyThoseShareAnId) {
    EXPECT_TRUE(rc::check([](const std::vector<std::vector<bool>>& stacks) {
        DictionaryBuilder builder;
        const LocationId frames[] = {builder.frame("a"), builder.frame("b")};
        std::map<std::vector<bool>, StackId> byContent;
        std::map<StackId, std::vector<bool>> byId;
        for (int round = 0; round < 2; ++round) {
            for (const auto& stack : stacks) {
                std::vector<LocationId> locations;
                locations.reserve(stack.size());
                for (const bool which : stack)
                    locations.push_back(frames[which ? 1 : 0]);
                const auto id = builder.stack(locations);
                RC_ASSERT(byContent.try_emplace(stack, id).first->second == id);
                RC_ASSERT(byId.try_emplace(id, stack).first->second == stack);
            }
            builder = DictionaryBuilder(builder.dictionary()); // As when a workspace is reopened.
        }
    }));
}

TEST(Dictionary, ASetHasOneIdInAnyOrder) {
    Story story;
    EXPECT_EQ(story.attributes({{"a", "1"}, {"b", "2"}}),
              story.attributes({{"b", "2"}, {"a", "1"}}));
    EXPECT_NE(story.attributes({{"a", "1"}}), story.attributes({{"a", "2"}}));
    EXPECT_EQ(story.attributes({}), AttributesId{});
}

TEST(Dictionary, APartOfAnEntryCanBeInterned) {
    DictionaryBuilder builder;
    auto id = builder.intern(std::string(500, 'x'));
    for (int shorter = 0; shorter < 499; ++shorter)
        id = builder.intern(builder.dictionary()[id].substr(1));
    EXPECT_EQ(builder.dictionary()[id], "x");
}

TEST(Attributes, NestedValuesReadAsJson) {
    DictionaryBuilder builder;
    const Attribute items[] = {{.value = Value::ofInt(-1)},
                               {.value = Value::ofDouble(0.5)},
                               {.value = Value::ofBytes(builder.intern("\x01\xff"))},
                               {}};
    const Attribute map[] = {{builder.intern("list"), Value::ofArray(builder.intern(items))},
                             {builder.intern("ok"), Value::ofBool(true)}};
    EXPECT_EQ(valueText(builder.dictionary(), Value::ofMap(builder.intern(map))),
              R"({"list":[-1,0.5,"01ff",null],"ok":true})");
}

TEST(Translator, CopiesOnlyWhatIsUsedAndKeepsContent) {
    Story story;
    story.builder().intern("unused");
    story.service("shop").profile({{"main;outer+inner", 3, 7, 1, 0, 5, {{"thread", "t"}}}});
    auto batch = story.batch();
    const auto before = Fingerprints(batch.dictionary).ofProfile(batch.profiles[0]);

    DictionaryBuilder target;
    target.frame("already there");
    Translator(batch.dictionary, target).apply(batch.profiles[0]);
    EXPECT_EQ(Fingerprints(target.dictionary()).ofProfile(batch.profiles[0]), before);
    const auto strings = target.dictionary().count<StringId>();
    EXPECT_EQ(raw(target.intern("unused")), strings);
}

TEST(Fingerprints, AProfileIsItsContentTimeAndResource) {
    const auto keyOf = [](const std::vector<SampleSpec>& samples, const ProfileSpec& spec = {},
                          const std::string& service = "shop") {
        Story story;
        story.service(service).profile(samples, spec);
        const auto batch = story.batch();
        return Fingerprints(batch.dictionary).ofProfile(batch.profiles[0]);
    };
    const auto key = keyOf({{"a;b", 1}, {"a", 2}});
    EXPECT_EQ(keyOf({{"a", 2}, {"a;b", 1}}), key);
    EXPECT_NE(keyOf({{"a;b", 2}, {"a", 1}}), key);
    EXPECT_NE(keyOf({{"b;a", 1}, {"a", 2}}), key);
    EXPECT_NE(keyOf({{"a;b", 1, 9}, {"a", 2}}), key);
    EXPECT_NE(keyOf({{"a;b", 1}, {"a", 2}}, {.startNs = 1}), key);
    EXPECT_NE(keyOf({{"a;b", 1}, {"a", 2}}, {}, "other"), key);
}

} // namespace
} // namespace spanfire::test
