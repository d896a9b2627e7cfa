#include "views/entities/entities_view.h"

#include "model/analysis/compare/sides.h"
#include "views/entities/entity_page.h"
#include "views/entities/entity_painter.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QShortcut>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>

namespace spanfire::views {
namespace {

/// With more services than this, they start closed, so that all of them are in sight.
constexpr std::size_t kMostOpenAtFirst = 3;
constexpr std::size_t kMostOpenedBySearch = 2000;

bool isSubset(const std::vector<query::Matcher>& part, const std::vector<query::Matcher>& whole) {
    return std::ranges::all_of(
        part, [&](const auto& each) { return std::ranges::count(whole, each) != 0; });
}

/// Keeps a row's arrow beside its name when the figures take a second line.
class EntityTreeView : public QTreeView {
protected:
    void drawBranches(QPainter* painter, const QRect& rect,
                      const QModelIndex& index) const override {
        QTreeView::drawBranches(
            painter, {rect.topLeft(), QSize(rect.width(), fontMetrics().height() + 4)}, index);
    }
};

} // namespace

EntitiesView::EntitiesView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), tree_(new EntityTreeView),
      search_(new QLineEdit), panel_(new ContentOrReason(tree_)) {
    buildTree();
    setFocusProxy(panel_);
    search_->setPlaceholderText("Find");
    search_->setAccessibleName("Find entities by name or attribute");
    search_->setClearButtonEnabled(true);
    byHost_ = state.actions().add(
        {.menu = "View", .group = 2, .text = "Group entities by host", .checkable = true},
        [this] { refresh(); });
    auto* header = layOutView(this, panel_);
    header->addWidget(search_, 1);
    header->addWidget(toolButton(byHost_, "By host"));
    connect(search_, &QLineEdit::textChanged, this, &EntitiesView::refresh);
    connect(&state, &AppState::selectionChanged, this, [this] {
        markSelection();
        if (state_.selection().timeRange() != range_)
            refresh();
    });
    refresh();
}

void EntitiesView::buildTree() {
    tree_->setAccessibleName("Entities");
    tree_->setModel(&model_);
    tree_->setItemDelegate(new EntityPainter(model_, *tree_));
    tree_->setHeader(new EntityHeader(tree_));
    // The width decides whether a row needs a second line.
    connect(tree_->header(), &QHeaderView::sectionResized, tree_, &QTreeView::doItemsLayout,
            Qt::QueuedConnection);
    tree_->setExpandsOnDoubleClick(false);
    tree_->setIndentation(fontMetrics().ascent());
    tree_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    tree_->viewport()->setAttribute(Qt::WA_Hover);
    connect(tree_, &QTreeView::clicked, this, &EntitiesView::choose);
    for (const auto key : {Qt::Key_Return, Qt::Key_Enter})
        new QShortcut(key, tree_, [this] { choose(tree_->currentIndex()); }, Qt::WidgetShortcut);
    const auto note = [this](const QModelIndex& index) {
        if (!restoring_ && search_->text().isEmpty())
            expanded_[model_.nodeAt(index).identity] = tree_->isExpanded(index);
    };
    connect(tree_, &QTreeView::expanded, this, note);
    connect(tree_, &QTreeView::collapsed, this, note);
}

void EntitiesView::refresh() {
    range_ = state_.selection().timeRange();
    runner_.start(
        [grouping = byHost_->isChecked() ? query::Grouping::ByHost : query::Grouping::ByService,
         range = range_,
         search = search_->text().toStdString()](const query::Dataset& data, std::stop_token) {
            return Result<std::shared_ptr<const EntityOutline>>(
                outlineOf(data, grouping, search, range));
        },
        [this](const Result<std::shared_ptr<const EntityOutline>>& outline,
               const DatasetPtr& data) {
            if (!outline)
                return panel_->showError(outline.error());
            data_ = data;
            showOutline(*outline);
        });
}

void EntitiesView::showOutline(std::shared_ptr<const EntityOutline> outline) {
    const int position = tree_->verticalScrollBar()->value();
    const bool reshaped = model_.setOutline(std::move(outline));
    if (reshaped || !runner_.isRepeat()) {
        restoreExpansion();
        markSelection();
    }
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(runner_.isRepeat() || !reshaped ? position : 0);
    tree_->setHeaderHidden(data_->spans().size() == 0);
    tree_->viewport()->update();
    if (model_.outline().nodes.size() > 1)
        panel_->showContent();
    else if (model_.outline().entities.all.empty())
        panel_->showReason("The data names no service, pod or host.");
    else
        panel_->showReason("No service, pod or host matches.",
                           {{"Show all", [this] { search_->clear(); }}});
}

void EntitiesView::restoreExpansion() {
    const QScopedValueRollback<bool> restoring(restoring_, true);
    const auto& outline = model_.outline();
    const bool searching =
        !search_->text().isEmpty() && outline.nodes.size() <= kMostOpenedBySearch;
    const bool few = outline.entities.services.size() <= kMostOpenAtFirst;
    for (std::size_t at = 1; at < outline.nodes.size(); ++at) {
        const auto& node = outline.nodes[at];
        if (node.children.empty())
            continue;
        const auto* entity = outline.entityOf(node);
        const auto chosen = expanded_.find(node.identity);
        const bool atFirst = entity && (few || entity->type == "service.namespace");
        tree_->setExpanded(model_.indexOf(at),
                           searching || (chosen != expanded_.end() ? chosen->second : atFirst));
    }
}

/// The most specific row whose matchers are all selected.
void EntitiesView::markSelection() {
    const auto& nodes = model_.outline().nodes;
    const auto& where = state_.selection().where;
    std::size_t best = 0;
    for (std::size_t at = 1; at < nodes.size() && !where.empty(); ++at) {
        const auto& row = nodes[at].row;
        const bool better = row.matchers.size() > nodes[best].row.matchers.size() ||
                            (best != 0 && row.matchers.size() == nodes[best].row.matchers.size() &&
                             at == tree_->currentIndex().internalId());
        if (better && row.kind != query::EntityRow::Kind::Folder && isSubset(row.matchers, where))
            best = at;
    }
    tree_->selectionModel()->select(model_.indexOf(best), QItemSelectionModel::ClearAndSelect);
}

void EntitiesView::choose(const QModelIndex& index) {
    if (!index.isValid())
        return;
    const auto& outline = model_.outline();
    const auto& node = model_.nodeAt(index);
    if (node.row.kind == query::EntityRow::Kind::Folder) {
        tree_->setExpanded(index, !tree_->isExpanded(index));
        return markSelection();
    }
    const auto* entity = outline.entityOf(node);
    const bool silent = entity && entity->silent();
    // What only events tell of has no data to select.
    if (silent || node.row.sent != query::Signals{}) {
        auto selection = state_.selection();
        const auto service =
            std::ranges::find(node.row.matchers, "service.name", &query::Matcher::key);
        const auto chosen = state_.comparison()
                                ? analysis::narrowed(selection, state_.comparison()->next)
                                : selection;
        const bool sameService =
            service != node.row.matchers.end() && std::ranges::count(chosen.where, *service) != 0;
        // Spans, operations and comparisons that were chosen in another service would leave
        // nothing.
        if (!sameService)
            selection = {.type = selection.type,
                         .kind = selection.kind,
                         .fromNs = selection.fromNs,
                         .toNs = selection.toNs,
                         .hide = selection.hide,
                         .hideLibraries = selection.hideLibraries};
        selection.span.reset();
        selection.trace.reset();
        selection.own = selection.byTime = false;
        std::erase_if(selection.where,
                      [&](const auto& each) { return outline.keys.contains(each.key); });
        selection.where.insert(selection.where.begin(), node.row.matchers.begin(),
                               node.row.matchers.end());
        if (sameService || !state_.comparison()) {
            state_.select(std::move(selection));
        } else {
            state_.compare(std::nullopt, std::move(selection));
            state_.raise(ViewId::Flame);
        }
        if (!sameService)
            state_.selectFrame({});
    }
    state_.inspect(
        entityPage(state_, data_->dictionary(), outline.entities, node.row, node.traffic));
    if (silent)
        state_.raise(ViewId::Spans);
}

} // namespace spanfire::views
