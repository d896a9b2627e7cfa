#pragma once

#include "views/harness/window_test.h"
#include "views/widgets/statement_list.h"

#include <QComboBox>
#include <QTest>
#include <QTreeView>

namespace spanfire::test {

/// Steps through the Entities, Compare and Findings views.
class AnalysisWindow : public WindowTest {
protected:
    views::StatementList& statementsIn(const QString& name) {
        return find<views::StatementList>(view(name));
    }
    std::string wordsIn(const QString& name) { return statementsIn(name).text().toStdString(); }

    /// The first statement whose title begins with this. It must be in sight without scrolling.
    void clickStatement(views::StatementList& list, const QString& title) {
        const auto& all = list.statements();
        const auto found = std::ranges::find_if(
            all, [&](const auto& each) { return each.title.startsWith(title); });
        if (found == all.end())
            throw std::runtime_error("no such statement in: " + list.text().toStdString());
        const auto rect =
            list.visualRect(list.model()->index(static_cast<int>(found - all.begin()), 0));
        click(*list.viewport(),
              {rect.center().x() * 1.0, rect.top() + list.fontMetrics().height() * 0.7});
    }

    /// "base → new", as the Compare view's pickers show them.
    std::string comparedSides() {
        auto& compare = view("compare");
        return (find<QComboBox>(compare, "Base side").currentText() + " → " +
                find<QComboBox>(compare, "New side").currentText())
            .toStdString();
    }

    /// Opens the box's list, and picks this entry with the keyboard.
    void choose(QComboBox& box, const QString& entry) {
        box.showPopup();
        if (box.findText(entry) < 0)
            throw std::runtime_error("no such entry: " + entry.toStdString());
        box.view()->setCurrentIndex(box.model()->index(box.findText(entry), 0));
        QTest::keyClick(box.view(), Qt::Key_Return);
        // With no window manager, nothing hands the keyboard back when the list closes.
        box.window()->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(box.window()));
        settle();
    }

    QTreeView& entityTree() { return find<QTreeView>(view("entities")); }

    /// The rows that are not folded away, each indented by its depth.
    std::vector<std::string> entityRows() {
        std::vector<std::string> rows;
        auto& tree = entityTree();
        for (auto index = tree.model()->index(0, 0); index.isValid();
             index = tree.indexBelow(index)) {
            auto& row = rows.emplace_back(index.data().toString().toStdString());
            for (auto above = index.parent(); above.isValid(); above = above.parent())
                row.insert(0, " ");
        }
        return rows;
    }

    void clickEntity(const QString& label) {
        auto& tree = entityTree();
        for (auto index = tree.model()->index(0, 0); index.isValid();
             index = tree.indexBelow(index))
            if (index.data() == label)
                return click(*tree.viewport(), tree.visualRect(index).center());
        throw std::runtime_error("no such entity: " + label.toStdString());
    }

    /// What Details was given: its sections' titles, and "key: value" for each row.
    std::string inspectedPage() {
        const auto& page =
            *std::get<std::shared_ptr<const views::DetailsPage>>(state().inspected());
        auto text = page.title + '\n' + page.subtitle + '\n';
        for (const auto& section : page.sections) {
            text += section.title + '\n';
            for (const auto& row : section.rows)
                text += row.key + ": " + row.value + '\n';
        }
        return text.toStdString();
    }

    std::vector<std::string> selectionWords() { return query::toArguments(state().selection()); }
};

} // namespace spanfire::test
