#include "support/results.h"
#include "support/story.h"
#include "views/details/details_list.h"
#include "views/harness/window_test.h"
#include "views/widgets/labels.h"

#include <QTextDocument>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;

class DetailsTest : public WindowTest {
protected:
    views::DetailsList& list() { return find<views::DetailsList>(view("details")); }
    bool shows(const QString& text) { return !list().findItems(text, Qt::MatchContains).isEmpty(); }
    void clickLine(const QString& text, Qt::KeyboardModifiers modifiers = {}) {
        const auto* item = list().findItems(text, Qt::MatchContains).value(0);
        ASSERT_TRUE(item) << text.toStdString();
        list().scrollToItem(item);
        click(*list().viewport(), list().visualItemRect(item).center(), modifiers);
    }
};

TEST_F(DetailsTest, AClickOnAnAttributeFiltersAndAltClickExcludes) {
    Story story;
    story.service("shop").span({.id = 1, .attributes = {{"tier", "gold"}}});
    receive(story.batch());
    select({.span = SpanId{1}});
    clickLine("tier: gold");
    EXPECT_EQ(query::toArguments(state().selection()),
              (std::vector<std::string>{"--where", "tier=gold"}));
    press("Alt+Left");
    clickLine("tier: gold", Qt::AltModifier);
    EXPECT_EQ(query::toArguments(state().selection()),
              (std::vector<std::string>{"--where", "tier!=gold"}));
}

TEST_F(DetailsTest, AProfilesLabelsAreOfferedUnlessTheyAreIds) {
    std::vector<SampleSpec> samples(40);
    for (std::size_t at = 0; at < samples.size(); ++at)
        samples[at] = {
            .stack = "main",
            .labels = {{"pool", at % 2 == 0 ? "io" : "web"}, {"job", std::to_string(at)}}};
    Story story;
    story.profile(samples);
    receive(story.batch());
    EXPECT_FALSE(shows("by job"));
    EXPECT_TRUE(shows("cpu by pool"));
    clickLine("web: 20 ns");
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("20 samples"));
}

TEST_F(DetailsTest, AFrameShowsItsSourceOnceAFolderIsNamed) {
    openDemo();
    state().selectFrame({.name = "matchPromo"});
    EXPECT_TRUE(shows("3.18 s"));
    EXPECT_TRUE(shows("choose its folder"));
    std::string source;
    for (int line = 1; line < 200; ++line)
        source += "    return text;\r\n";
    folder.write("discounts.js", source);
    state().setSourceFolder(folder.path());
    EXPECT_TRUE(shows(" return text;: "));
}

TEST_F(DetailsTest, AJfrFileListsItsThreadsAndLeadsToAllOfThem) {
    SKIP_WITHOUT_CORPUS();
    open({corpusDir() / "jfr/async-profiler.jfr.gz"});
    EXPECT_TRUE(shows("pool-2-thread-1: 6.64 s"));
    clickLine("All 31 values");
    EXPECT_TRUE(views::isOnScreen(window(), views::ViewId::Breakdown));
    EXPECT_EQ(
        find<views::TableView>(view("breakdown")).model()->headerData(0, Qt::Horizontal).toString(),
        "thread.name");
}

TEST_F(DetailsTest, ARowOfSampleTypesSwitchesTheType) {
    Story story;
    story.profile({{"main;a", 3}});
    story.profile({{"main;b", 7}}, {.type = "wall"});
    receive(story.batch());
    clickLine("wall: ");
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("7 ns wall"));
    EXPECT_TRUE(shows("wall (shown)"));
}

TEST_F(DetailsTest, AFrameListsAllOfItsCallersWhicheverStackWasClicked) {
    open({folder.write("a.folded", "main;load;parse 6\nmain;save;parse;lex 3\n")});
    state().selectFrame({"parse", {"main", "load", "parse"}});
    EXPECT_TRUE(shows("load: 6"));
    EXPECT_TRUE(shows("lex: 3"));
    clickLine("save: 3");
    EXPECT_EQ(state().frame().name, "save");
}

TEST_F(DetailsTest, LinesThatAreLeftOutAreMarked) {
    Story story;
    auto& rows = story.profile({{"", 1}, {"", 2}}).samples;
    for (const int at : {0, 1})
        rows.stack[at] = story.builder().intern(
            data::StackNode{{}, story.builder().frame("work", "a.c", at == 0 ? 41 : 51)});
    receive(story.batch());
    folder.write("a.c", std::string(60, '\n'));
    state().setSourceFolder(folder.path());
    state().selectFrame({.name = "work"});
    EXPECT_TRUE(shows("lines 44 to 48 not shown"));
}

TEST(PlainText, MarkupInATooltipStaysText) {
    QTextDocument shown;
    shown.setHtml(views::plainTooltip("<img src=x> &amp;", "vector<int>"));
    EXPECT_EQ(shown.toPlainText(), "vector<int>\n<img src=x> &amp;");
}

} // namespace
} // namespace spanfire::test
