#pragma once

#include "views/entities/entity_model.h"
#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"

#include <map>

class QLineEdit;
class QTreeView;

namespace spanfire::views {

/// Services or hosts with their parts. A click filters every other view.
class EntitiesView : public QWidget {
public:
    explicit EntitiesView(AppState& state, QWidget* parent = nullptr);

private:
    void buildTree();
    void refresh();
    void showOutline(std::shared_ptr<const EntityOutline> outline);
    void restoreExpansion();
    void markSelection();
    void choose(const QModelIndex& index);

    AppState& state_;
    QueryRunner runner_;
    EntityModel model_;
    DatasetPtr data_; ///< The dataset that the outline was built from.
    QTreeView* tree_;
    QLineEdit* search_;
    ContentOrReason* panel_;
    QAction* byHost_ = nullptr;
    std::map<std::uint64_t, bool> expanded_; ///< The rows that the user opened or closed.
    TimeRange range_;                        ///< The selection's, as it was last asked for.
    bool restoring_ = false;
};

} // namespace spanfire::views
