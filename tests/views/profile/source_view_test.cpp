#include "support/story.h"
#include "views/harness/window_test.h"
#include "views/source/editor.h"
#include "views/source/source_table.h"

#include <QAbstractItemModelTester>
#include <QSettings>

namespace spanfire::test {
namespace {

class SourceTest : public WindowTest {
protected:
    static constexpr const char* kFile = "a $(b) %l.c";

    void SetUp() override {
        new QAbstractItemModelTester(
            table().model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &table());
        folder.write(kFile, "/* Größe\n   */ int work() {\n  step(1);\n  return 2;\n}\n");
        receive(profileOf("old", 10, 30));
    }

    /// `work` calls `step` from line 3, and runs line 4 itself.
    static data::Batch profileOf(const std::string& source, std::int64_t calling,
                                 std::int64_t own) {
        Story story(source);
        auto& builder = story.builder();
        auto& rows = story.profile({{"", calling * kMs}, {"", own * kMs}}).samples;
        rows.stack[0] =
            builder.stack(std::vector{builder.frame("step"), builder.frame("work", kFile, 3)});
        rows.stack[1] = builder.stack(std::vector{builder.frame("work", kFile, 4)});
        return story.batch();
    }

    views::SourceTable& table() { return find<views::SourceTable>(view("source")); }
    QString row(int at) {
        QStringList cells;
        for (int column = 0; column < table().model()->columnCount(); ++column)
            if (!table().isColumnHidden(column))
                cells.append(table().model()->index(at, column).data().toString());
        return cells.join('|');
    }
};

TEST_F(SourceTest, TheWholeFileIsHighlightedWithCostsInTheMargin) {
    EXPECT_EQ(row(0), "|10.0 ms|3|in work");
    EXPECT_THAT(textIn(view("source")), testing::HasSubstr("Choose the source folder"));
    state().setSourceFolder(folder.path());
    ASSERT_EQ(table().model()->rowCount(), 5);
    EXPECT_EQ(row(3), "30.0 ms|30.0 ms|4|  return 2;");
    EXPECT_EQ(table().currentLine(), 4);
    const auto& second = table().syntax().at(1);
    EXPECT_EQ(second.at(0).kind, views::SyntaxToken::Kind::Comment);
    EXPECT_EQ(second.back().kind, views::SyntaxToken::Kind::Type);
    EXPECT_EQ(second.back().start, 6U);
    table().setFocus();
    press("J");
    EXPECT_EQ(table().currentLine(), 3);
}

TEST_F(SourceTest, AComparisonShowsTheChangeByLine) {
    receive(profileOf("new", 90, 30));
    state().setSourceFolder(folder.path());
    state().selectFrame({.name = "work"});
    auto sides = analysis::sourceSides("old", "new");
    sides.scaling.basis = analysis::Basis::Second;
    state().compare(sides);
    EXPECT_EQ(row(2), "1.00 ms|9.00 ms|+8.00 ms|3|  step(1);");
    EXPECT_EQ(table().currentLine(), 3);
    EXPECT_THAT(textIn(view("source")), testing::HasSubstr("per second"));
}

TEST_F(SourceTest, TheEditorGetsTheFileAsOneArgumentAndTheLine) {
    state().setSourceFolder(folder.path());
    view("source");
    QSettings().setValue("editor", "cp %f %f.line-%l");
    clickButton("Open in editor");
    QSettings().remove("editor");
    waitUntil([&] { return std::filesystem::exists(folder / (std::string(kFile) + ".line-4")); });
    EXPECT_EQ(views::editorArguments("\"my editor\" -n", "/a b", 1),
              (QStringList{"my editor", "-n", "/a b"}));
}

} // namespace
} // namespace spanfire::test
