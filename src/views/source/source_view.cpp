#include "views/source/source_view.h"

#include "model/analysis/compare/diff_text.h"
#include "views/source/editor.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QPushButton>
#include <QToolButton>

namespace spanfire::views {

SourceView::SourceView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), table_(new SourceTable(state)),
      title_(new ElidedLabel(Tone::Strong)), subtitle_(new ElidedLabel(Tone::Muted)),
      notes_(plainLabel({}, Tone::Warning)), files_(new QComboBox),
      chooseFolder_(new QPushButton("Choose the source folder…")) {
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins({});
    column->setSpacing(0);
    const int gap = fontMetrics().height() / 2;
    notes_->setContentsMargins(gap, 0, gap, 2);
    column->addWidget(notes_);
    column->addWidget(table_, 1);
    body->setFocusProxy(table_);
    panel_ = new ContentOrReason(body);
    setFocusProxy(panel_);
    addActions();
    buildHeader();
    describe(nullptr);
    connect(table_, &QTableView::doubleClicked, this, &SourceView::openCurrentLine);
    for (const auto signal : {&AppState::selectionChanged, &AppState::frameChanged,
                              &AppState::comparisonChanged, &AppState::sourceFolderChanged})
        connect(&state, signal, this, &SourceView::refresh);
    refresh();
}

void SourceView::addActions() {
    auto& actions = state_.actions();
    openInEditor_ = actions.add(
        {.menu = "File", .group = 7, .text = "Open in editor", .keys = {"E"}, .scope = this},
        [this] { openCurrentLine(); });
    actions.add({.menu = "File", .group = 7, .text = "Choose the editor…"},
                [this] { askForEditor(this); });
    for (const int direction : {1, -1})
        actions.add({.menu = "Go",
                     .group = 4,
                     .text = direction > 0 ? "Next source line with a cost"
                                           : "Previous source line with a cost",
                     .keys = {direction > 0 ? "J" : "K"},
                     .scope = this},
                    [this, direction] { table_->stepToCost(direction); });
}

void SourceView::buildHeader() {
    files_->setAccessibleName("Recorded file");
    files_->setToolTip("The profiles place this function in several files, such as those of two "
                       "builds. The figures are those of this one.");
    files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    files_->setMinimumContentsLength(24);
    files_->setMinimumWidth(4 * fontMetrics().height());
    connect(files_, &QComboBox::activated, this, [this](int at) {
        chosenFile_ = files_->itemData(at).toString().toStdString();
        refresh();
    });
    chooseFolder_->setProperty("look", "link");
    chooseFolder_->setFocusPolicy(Qt::TabFocus);
    chooseFolder_->setMinimumWidth(1);
    connect(chooseFolder_, &QPushButton::clicked, this,
            [this] { state_.actions().trigger(ActionId::SourceFolder); });
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(subtitle_, 1);
    header->addWidget(files_);
    header->addWidget(chooseFolder_);
    header->addWidget(toolButton(openInEditor_, "Open in editor"));
}

void SourceView::refresh() {
    const answers::SourceQuestion question{state_.selection(), state_.comparison(),
                                           state_.frame().name, chosenFile_};
    runner_.start(
        [question, folder = state_.sourceFolder()](const query::Dataset& data,
                                                   std::stop_token stop) {
            return answers::ask(data, question, {.sourceFolder = folder, .stop = stop});
        },
        [this](Result<answers::SourceListing> listing, const DatasetPtr&) {
            present(std::move(listing));
        });
}

void SourceView::present(Result<answers::SourceListing> listing) {
    shownFolder_ = state_.sourceFolder();
    describe(listing ? &*listing : nullptr);
    if (!listing) {
        table_->setListing(nullptr, false);
        return panel_->showReason(
            qs(listing.error().message),
            {{"Pick a function in the flame graph", [this] { state_.raise(ViewId::Flame); }}});
    }
    panel_->showContent();
    table_->setListing(
        makeSharedFreedOffUiThread<const answers::SourceListing>(std::move(*listing)),
        runner_.isRepeat());
}

void SourceView::describe(const answers::SourceListing* listing) {
    const bool hasText = listing && listing->text;
    openInEditor_->setEnabled(hasText);
    chooseFolder_->setVisible(listing && (!hasText || listing->text->ambiguous));
    files_->setVisible(listing && listing->files.size() > 1);
    title_->setText(!listing ? "No source"
                             : qs(hasText ? listing->text->path.string() : listing->file));
    subtitle_->clear();
    if (!listing)
        return;
    subtitle_->setText(qs(listing->function) +
                       (listing->basis
                            ? " · cost with calls, " + qs(analysis::basisWords(*listing->basis))
                            : QString()));
    files_->clear();
    for (const auto& file : listing->files)
        files_->addItem(oneLine(qs(file)), qs(file));
    files_->setCurrentIndex(files_->findData(qs(listing->file)));
    QStringList notes;
    if (!listing->whyNoText.empty())
        notes.append(qs(listing->whyNoText));
    for (const auto& note : listing->notes)
        notes.append(qs(note));
    notes_->setText(notes.join(' '));
    notes_->setVisible(!notes.isEmpty());
}

void SourceView::openCurrentLine() {
    const auto* listing = table_->listing();
    if (listing && listing->text)
        openInEditor(state_, this,
                     QDir(qs(shownFolder_)).absoluteFilePath(qs(listing->text->path.string())),
                     std::max<std::int64_t>(table_->currentLine(), 1));
}

} // namespace spanfire::views
