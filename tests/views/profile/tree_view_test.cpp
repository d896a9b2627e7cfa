#include "support/process.h"
#include "support/story.h"
#include "views/harness/window_test.h"
#include "views/tree/call_tree_table.h"

#include <QAbstractItemModelTester>
#include <QClipboard>

namespace spanfire::test {
namespace {

class CallTreeTest : public WindowTest {
protected:
    void SetUp() override {
        new QAbstractItemModelTester(
            tree().model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &tree());
        Story story;
        story.profile({{"main;load;parse", 50}, {"main;save;parse", 20}, {"main;save;sync", 5}});
        receive(story.batch());
        tree();
    }

    views::CallTreeTable& tree() { return find<views::CallTreeTable>(view("tree")); }
    /// "name total self" for each row in sight.
    std::vector<std::string> rows() {
        std::vector<std::string> texts;
        for (auto at = tree().model()->index(0, 0); at.isValid(); at = tree().indexBelow(at))
            texts.push_back(QStringList{at.data().toString(),
                                        at.siblingAtColumn(1).data().toString(),
                                        at.siblingAtColumn(3).data().toString()}
                                .join(' ')
                                .remove(" ns")
                                .toStdString());
        return texts;
    }
};

TEST_F(CallTreeTest, OpensAlongItsHeaviestPathInEitherDirection) {
    EXPECT_THAT(rows(), testing::ElementsAre("main 75 –", "load 50 –", "parse 50 50", "save 25 –"));
    clickButton("Bottom up");
    EXPECT_THAT(rows(), testing::ElementsAre("parse 70 70", "load 50 –", "main 50 –", "save 20 –",
                                             "sync 5 5"));
}

TEST_F(CallTreeTest, MouseAndKeysSelectAStackThatCanBeCopiedAndThatOutlastsNewData) {
    click(*tree().viewport(), tree().visualRect(tree().model()->index(0, 0)).center());
    EXPECT_EQ(state().frame().name, "main");
    for (const char* key : {"End", "Right", "Right"})
        press(key);
    EXPECT_EQ(state().frame(), (views::FrameRef{"parse", {"main", "save", "parse"}}));
    press("Ctrl+Alt+C");
    EXPECT_EQ(QApplication::clipboard()->text(), "parse\nsave\nmain\n");

    Story more;
    more.profile({{"main;save;sync", 100}}, {.startNs = 20'000 * kMs});
    receive(more.batch());
    EXPECT_THAT(rows(), testing::ElementsAre("main 175 –", "save 125 –", "sync 105 105",
                                             "parse 20 20", "load 50 –", "parse 50 50"));
    EXPECT_EQ(tree().currentIndex().siblingAtColumn(1).data().toString(), "20 ns");
}

TEST_F(CallTreeTest, ASearchOrAFrameFromElsewhereOpensItsRow) {
    state().setSearch("sy.c");
    settle();
    emit state().searchStepped(1);
    EXPECT_EQ(state().frame(), (views::FrameRef{"sync", {"main", "save", "sync"}}));
    state().selectFrame({.name = "parse"});
    EXPECT_EQ(tree().currentIndex().parent().data().toString(), "load");
}

TEST(ViewFlag, RaisesTheViewAlsoForAProfileThatHasNoTimeStrip) {
    const TempDir folder;
    const auto profile = folder.write("a.folded", "main;work 3\n");
    const auto tabsOf = [&](const std::string& view) {
        const auto png = folder / (view + ".png");
        EXPECT_EQ(run(spanfireCommand({profile, "--view", view, "--screenshot", png})).status, 0);
        return QImage(png.c_str()).copy(0, 0, 600, 120);
    };
    EXPECT_FALSE(tabsOf("tree") == tabsOf("flame"));
}

} // namespace
} // namespace spanfire::test
