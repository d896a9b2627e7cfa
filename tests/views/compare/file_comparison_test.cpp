#include "support/files.h"
#include "views/compare/analysis_window.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

namespace spanfire::views {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Three runs of a Go benchmark, in which only `parse` differs.
class BenchmarkWindow : public test::AnalysisWindow {
protected:
    void SetUp() override {
        open({runs / "old.pprof", runs / "new.pprof", runs / "fast.pprof"});
        choose(find<QComboBox>(view("compare"), "Base side"), "old.pprof");
        choose(find<QComboBox>(view("compare"), "New side"), "new.pprof");
    }

    const std::filesystem::path runs = test::sourceDir() / "tests/data/diff/go-benchmark";
};

TEST_F(BenchmarkWindow, AClickOnAReadingSettlesAnUndecidedComparison) {
    EXPECT_EQ(comparedSides(), "old.pprof (121 samples) → new.pprof (166 samples)");
    EXPECT_THAT(wordsIn("compare"), AllOf(HasSubstr("Undecided"), HasSubstr("parse costs more")));
    for (const auto& each : std::vector(statementsIn("compare").statements()))
        if (each.title.contains("parse costs more"))
            clickStatement(statementsIn("compare"), each.title);
    EXPECT_THAT(wordsIn("compare"), HasSubstr("Cause: parse"));
    state().goBack();
    settle();
    EXPECT_THAT(wordsIn("compare"), HasSubstr("Undecided"));
}

TEST_F(BenchmarkWindow, TheWorkCanBeStatedAndSwapsWithTheSides) {
    choose(find<QComboBox>(view("compare"), "New side"), "fast.pprof");
    choose(find<QComboBox>(view("compare"), "Basis"), "Per unit of work…");
    auto& dialog = find<QDialog>(view("compare"));
    auto* ok = find<QDialogButtonBox>(dialog).button(QDialogButtonBox::Ok);
    find<QLineEdit>(dialog, "Base").setText("4022");
    find<QLineEdit>(dialog, "New").setText("0");
    ok->click();
    EXPECT_THAT(textIn(dialog), HasSubstr("New: '0' is not a number above 0"));
    find<QLineEdit>(dialog, "New").setText(QString::fromStdString(runs / "fast.txt"));
    ok->click();
    settle();
    EXPECT_THAT(wordsIn("compare"), HasSubstr("Saving: parse"));
    trigger(ActionId::CompareSwap);
    EXPECT_THAT(wordsIn("compare"), HasSubstr("Cause: parse"));
}

TEST_F(BenchmarkWindow, TheTableExportsAsCsv) {
    choose(find<QComboBox>(view("compare"), "Basis"), "In total");
    clickButton("Export CSV");
    auto& dialog = find<QFileDialog>(view("compare"));
    find<QLineEdit>(dialog, "fileNameEdit").setText(QString::fromStdString(folder / "table"));
    static_cast<QDialog&>(dialog).accept();
    settle();
    EXPECT_THAT(test::readAll(folder / "table.csv"),
                AllOf(HasSubstr("\"base cpu nanoseconds in total\""),
                      testing::ContainsRegex("bench.parse\",\"[^\"]*\",610000000,1230000000,")));
}

} // namespace
} // namespace spanfire::views
