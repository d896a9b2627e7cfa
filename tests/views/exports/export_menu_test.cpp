#include "support/story.h"
#include "views/harness/window_test.h"

#include <QFileDialog>
#include <QLineEdit>

namespace spanfire::test {
namespace {

using ExportMenu = WindowTest;
using testing::HasSubstr;

TEST_F(ExportMenu, WritesTheSelectionOnceAndSaysWhatWasDropped) {
    Story story;
    story.profile({{"main;kept", 3}, {"main;other", 4}});
    receive(story.batch());
    select({.focus = {"kept"}});
    for (const auto& entry : state().actions().all())
        if (entry.spec.menu.startsWith("File/Export") && entry.spec.text.startsWith("Folded"))
            entry.action->trigger();
    settle();
    auto& dialog = find<QFileDialog>(window());
    find<QLineEdit>(dialog, "fileNameEdit").setText(QString::fromStdString(folder / "out.folded"));
    static_cast<QDialog&>(dialog).accept();
    settle();
    EXPECT_THAT(textIn(window()), HasSubstr("Exported out.folded; dropped"));

    story.profile({{"main;kept", 5}});
    receive(story.batch());
    EXPECT_EQ(readAll(folder / "out.folded"), "main;kept 3\n");
}

TEST_F(ExportMenu, AnSvgIsTheGraphOnScreenAndGetsItsSuffix) {
    Story story;
    story.profile({{.stack = "outer;leaf", .value = 3, .labels = {{"tenant", "acme"}}}});
    receive(story.batch());
    press("I");
    state().setFlameShape({state().flameShape().inverted, false, "tenant"});
    for (const auto& entry : state().actions().all())
        if (entry.spec.menu.startsWith("File/Export") && entry.spec.text.contains("SVG"))
            entry.action->trigger();
    settle();
    auto& dialog = find<QFileDialog>(window());
    find<QLineEdit>(dialog, "fileNameEdit").setText(QString::fromStdString(folder / "graph"));
    static_cast<QDialog&>(dialog).accept();
    settle();
    EXPECT_THAT(readAll(folder / "graph.svg"),
                testing::ContainsRegex("<title>acme.*<title>leaf.*<title>outer"));
}

TEST_F(ExportMenu, TheWindowNamesTheBinariesThatLackSymbols) {
    Story story;
    auto& builder = story.builder();
    const auto library = builder.intern(
        data::Mapping{0, 99, 0, builder.intern("/lib/libz.so"), builder.intern("abcd")});
    const auto location = builder.intern(data::Location{library, 42});
    story.profile({{"", 1}}).samples.stack[0] = builder.stack({&location, 1});
    receive(story.batch());
    clickButton("1 binary has no symbols");
    const auto page = std::get<std::shared_ptr<const views::DetailsPage>>(state().inspected());
    EXPECT_EQ(page->sections.back().title, "libz.so");
    EXPECT_EQ(page->sections.back().rows.at(1).value, "abcd");
}

} // namespace
} // namespace spanfire::test
