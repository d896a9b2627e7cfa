#include "views/query/query_view.h"

#include "views/query/result_table.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QToolButton>

namespace spanfire::views {
namespace {

constexpr std::size_t kMostResultRows = 100'000;

constexpr const char* kFirstQuery = "SELECT span_id, service, name, duration_ns / 1000000 AS "
                                    "ms\nFROM span ORDER BY duration_ns DESC LIMIT 100";

} // namespace

QueryView::QueryView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), editor_(new QPlainTextEdit(kFirstQuery)),
      status_(new ElidedLabel(Tone::Muted)),
      table_(new ResultTable(state, [this](query::SpanRef span) { followLink(span); })),
      body_(new ContentOrReason(table_)), query_(state, body_) {
    editor_->setAccessibleName("SQL query");
    editor_->setFont(fixedFont(font()));
    editor_->setFrameShape(QFrame::NoFrame);
    editor_->setTabChangesFocus(true);
    const int line = editor_->fontMetrics().lineSpacing();
    editor_->setMinimumHeight(2 * line);
    setFocusProxy(editor_);

    auto* halves = new QSplitter(Qt::Vertical);
    halves->addWidget(editor_);
    halves->addWidget(body_);
    halves->setChildrenCollapsible(false);
    halves->setStretchFactor(1, 1);
    halves->setSizes({4 * line, 8 * line});

    auto& actions = state_.actions();
    auto* runAction = actions.add({.id = ActionId::QueryRun,
                                   .menu = "Edit",
                                   .group = 8,
                                   .text = "Run the SQL query",
                                   .keys = {"Ctrl+Return"}},
                                  [this] { run(); });
    cancel_ = actions.add(
        {.id = ActionId::QueryCancel, .menu = "Edit", .group = 8, .text = "Cancel the SQL query"},
        [this] { cancel(); });
    cancel_->setEnabled(false);
    auto* tables = new QAction("Tables", this);
    connect(tables, &QAction::triggered, this, [this] {
        DetailsPage page{.title = "SQL tables"};
        for (const auto& table : qs(sql::describeTables()).split(")\n", Qt::SkipEmptyParts))
            page.sections.push_back(
                {table.section('(', 0, 0),
                 {{.value = table.section('(', 1), .style = DetailsRow::Style::Paragraph}}});
        state_.inspect(std::move(page));
        state_.raise(ViewId::Details);
    });

    auto* header = layOutView(this, halves);
    header->addWidget(toolButton(runAction, "Run"));
    header->addWidget(toolButton(cancel_, "Cancel"));
    header->addWidget(status_, 1);
    header->addWidget(toolButton(tables));
    body_->showReason("Ctrl+Enter runs the query on what is selected. The tables are span, sample, "
                      "frame, log and metric_point.");
    connect(&state_, &AppState::selectionChanged, this, &QueryView::refresh);
}

void QueryView::run() {
    state_.raise(ViewId::Query);
    statement_ = editor_->toPlainText().trimmed().toStdString();
    refresh();
}

void QueryView::refresh() {
    // The list that a link was in stays, so that the next link can be followed too.
    if (statement_.empty() || followsLink_)
        return;
    status_->setText("Running…");
    cancel_->setEnabled(true);
    query_.start([question = answers::SqlQuestion{state_.selection(), statement_, kMostResultRows}](
                     const query::Dataset& data,
                     std::stop_token stop) { return ask(data, question, {.stop = stop}); },
                 [this](Result<answers::SqlAnswer> answer, const DatasetPtr& data) {
                     present(std::move(answer), data);
                 });
}

void QueryView::cancel() {
    query_.cancel();
    statement_.clear();
    cancel_->setEnabled(false);
    status_->clear();
    body_->showReason("The query was cancelled.");
}

void QueryView::present(Result<answers::SqlAnswer> answer, const DatasetPtr& data) {
    cancel_->setEnabled(false);
    status_->clear();
    if (!answer)
        return body_->showError(answer.error());
    auto status =
        (answer->leftOut.empty() ? "" : "the first ") + countOf(std::ssize(answer->rows), "row");
    for (const auto& warning : answer->warnings)
        status += "; " + warning;
    status_->setText(qs(status));
    table_->present(std::move(*answer), data, query_.isRepeat());
    body_->showContent();
}

void QueryView::followLink(query::SpanRef span) {
    const QScopedValueRollback following(followsLink_, true);
    state_.selectSpan(span);
    state_.raise(ViewId::Timeline);
    status_->setText("These rows are from before you selected that span. Run updates them.");
}

} // namespace spanfire::views
