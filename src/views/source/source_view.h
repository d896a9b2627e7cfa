#pragma once

#include "views/source/source_table.h"
#include "views/widgets/empty_state.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace spanfire::views {

/// The file of the selected function, with the cost of each line; in a comparison, its change.
class SourceView : public QWidget {
public:
    explicit SourceView(AppState& state, QWidget* parent = nullptr);

private:
    void buildHeader();
    void addActions();
    void refresh();
    void present(Result<answers::SourceListing> listing);
    void describe(const answers::SourceListing* listing);
    void openCurrentLine();

    AppState& state_;
    QueryRunner runner_;
    SourceTable* table_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* subtitle_;
    QLabel* notes_;
    QComboBox* files_;
    QPushButton* chooseFolder_;
    QAction* openInEditor_ = nullptr;
    std::string chosenFile_;
    std::string shownFolder_; ///< The folder that the listing's path is relative to.
};

} // namespace spanfire::views
