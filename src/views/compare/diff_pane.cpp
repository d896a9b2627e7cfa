#include "views/compare/diff_pane.h"

#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace spanfire::views {

DiffPane::DiffPane(AppState& state, std::function<void()> refigure, QAction* exportAction)
    : state_(state), table_(new TableView(state, diffColumns())), figures_(new QStackedWidget),
      panel_(new ContentOrReason(figures_)), legend_(new DiffLegend), chooser_(new QComboBox) {
    auto* graphs = new QWidget;
    auto* grid = new QGridLayout(graphs);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    for (const int at : {0, 1}) {
        titles_[at] = new ElidedLabel(Tone::Muted);
        canvases_[at] = new FlameCanvas(state, at == 0 ? "compare" : "compare.new");
        grid->addWidget(titles_[at], 0, at);
        grid->addWidget(canvases_[at], 1, at);
    }
    figures_->addWidget(graphs);
    figures_->addWidget(table_);

    chooser_->setObjectName("Figure");
    chooser_->setAccessibleName("Figure");
    chooser_->setFocusPolicy(Qt::TabFocus);
    for (const auto* title : kDiffFigureTitles)
        chooser_->addItem(title);
    connect(chooser_, &QComboBox::currentIndexChanged, this, std::move(refigure));
    connect(&state, &AppState::frameChanged, this,
            [this] { table_->mark(hashBytes(state_.frame().name)); });

    auto* footer = new QHBoxLayout;
    footer->addWidget(legend_, 1);
    footer->addWidget(chooser_);
    footer->addWidget(toolButton(exportAction, "Export CSV"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(panel_, 1);
    column->addLayout(footer);
}

DiffFigure DiffPane::figure() const {
    return static_cast<DiffFigure>(chooser_->currentIndex());
}

void DiffPane::setFigure(DiffFigure figure) {
    chooser_->setCurrentIndex(static_cast<int>(figure));
}

void DiffPane::showDiff(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data) {
    const auto& diff = *drawn->diff;
    const bool isPair = drawn->graphs.size() == 2;
    titles_[0]->setText("Base: " + qs(diff.sides.baseLabel));
    titles_[1]->setText("New: " + qs(diff.sides.nextLabel));
    for (QWidget* widget : std::initializer_list<QWidget*>{titles_[0], titles_[1], canvases_[1]})
        widget->setVisible(isPair);
    for (std::size_t at = 0; at < canvases_.size(); ++at)
        canvases_[at]->setPicture(at < drawn->graphs.size() ? diffPicture(drawn, at, data)
                                                            : FlamePicture{});

    const auto selectRow = [this, drawn, data](Move move) {
        return [this, drawn, data, move](std::size_t row) {
            const auto frame = drawn->diff->functions[row].frame;
            state_.selectFrame({std::string(data->frames().label(frame))}, move);
        };
    };
    table_->setRows(diffRows(drawn->diff, data), selectRow(Move::Jump), selectRow(Move::Gradual));
    table_->mark(hashBytes(state_.frame().name));
    figures_->setCurrentIndex(drawn->graphs.empty() ? 1 : 0);
    legend_->setShown(!drawn->graphs.empty());

    if (diff.functions.empty())
        panel_->showReason("Neither side has samples, so there is no code to compare.");
    else if (drawn->graphs.size() == 1 && drawn->graphs[0]->boxes.empty())
        panel_->showReason("That side has no samples to draw.",
                           {{"Draw both sides", [this] { setFigure(DiffFigure::BothWidths); }}});
    else
        panel_->showContent();
}

} // namespace spanfire::views
