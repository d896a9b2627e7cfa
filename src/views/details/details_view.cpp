#include "views/details/details_view.h"

#include "views/details/details_pages.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QFileDialog>

namespace spanfire::views {

DetailsView::DetailsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), list_(new DetailsList(state)) {
    setFocusProxy(list_);
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins({});
    box->addWidget(list_);
    state.actions().add(
        {.id = ActionId::SourceFolder, .menu = "File", .group = 7, .text = "Source folder…"},
        [this] { askForSourceFolder(); });
    connect(&state, &AppState::inspectedChanged, this, &DetailsView::refresh);
    connect(&state, &AppState::sourceFolderChanged, this, &DetailsView::refresh);
    connect(&state, &AppState::selectionChanged, this, [this] {
        if (!std::holds_alternative<std::monostate>(state_.inspected()) ||
            state_.selection().type != askedType_)
            refresh();
    });
    refresh();
}

void DetailsView::refresh() {
    const auto inspected = state_.inspected();
    askedType_ = state_.selection().type;
    const auto show = [this, inspected](const DetailsPage& page) {
        list_->setPage(page, std::exchange(shown_, inspected) == inspected);
    };
    if (const auto* page = std::get_if<std::shared_ptr<const DetailsPage>>(&inspected)) {
        runner_.cancel();
        return show(**page);
    }
    runner_.start(
        [state = &state_, inspected, selection = state_.selection(),
         folder = state_.sourceFolder()](const query::Dataset& data,
                                         std::stop_token stop) -> Result<DetailsPage> {
            if (const auto* span = std::get_if<query::SpanRef>(&inspected))
                return spanPage(state, data, selection, *span, stop);
            if (const auto* frame = std::get_if<FrameRef>(&inspected))
                return framePage(state, data, selection, *frame, folder, stop);
            return overviewPage(state, data, selection.type, stop);
        },
        [show](const Result<DetailsPage>& page, const DatasetPtr&) {
            show(page ? *page : DetailsPage{.subtitle = qs(page.error().message)});
        });
}

void DetailsView::askForSourceFolder() {
    auto* ask = new QFileDialog(window(), "Folder with the profiled program's source",
                                qs(state_.sourceFolder()));
    ask->setAttribute(Qt::WA_DeleteOnClose);
    ask->setFileMode(QFileDialog::Directory);
    connect(ask, &QFileDialog::fileSelected, this,
            [this](const QString& path) { state_.setSourceFolder(path.toStdString()); });
    ask->open();
}

} // namespace spanfire::views
