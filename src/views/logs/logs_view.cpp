#include "views/logs/logs_view.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"
#include "views/widgets/table_view.h"
#include "views/widgets/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

namespace spanfire::views {
namespace {

enum LogColumn { Time, Severity, Sender, InSpan, Body };

std::vector<TableColumn> logColumns() {
    return {{"Time", 13},
            {"Severity", 9},
            {.title = "Service", .chars = 13, .dropOrder = 1},
            {.title = "Span",
             .chars = 16,
             .help = "A click on a record opens its span",
             .dropOrder = 2},
            {"Message"}};
}

query::SpanIndex spanOfLog(const query::Dataset& data, const data::LogRecord& log) {
    return log.span == SpanId{}
               ? query::kNoSpan
               : data.spans().findFrom(log.span, log.trace, log.resource, log.bestTimeNs());
}

std::string_view spanNameOfLog(const query::Dataset& data, const data::LogRecord& log) {
    const auto span = spanOfLog(data, log);
    return span == query::kNoSpan ? "" : data.dictionary()[data.spans()[span].name];
}

TableCell logCell(const query::Dataset& data, const data::LogRecord& log, int column) {
    const auto& dictionary = data.dictionary();
    switch (column) {
    case Time:
        return {.text = clockText(log.bestTimeNs()), .tooltip = clockText(log.bestTimeNs(), true)};
    case Severity: {
        TableCell cell{qs(query::severityName(dictionary, log))};
        if (const auto level = query::severityOf(dictionary, log); level >= query::kWarnSeverity) {
            cell.icon = level >= query::kErrorSeverity ? Icon::Error : Icon::Warning;
            cell.colour = level >= query::kErrorSeverity ? theme().error : theme().warning;
        }
        return cell;
    }
    case Sender: {
        const auto service = data::serviceName(dictionary, log.resource);
        return {.text = qs(service), .swatch = std::string(service)};
    }
    case InSpan:
        return {.text = qs(spanNameOfLog(data, log)), .colour = theme().accent};
    default:
        return {oneLine(qs(query::logBody(dictionary, log)))};
    }
}

SortKey logSortKey(const query::Dataset& data, const data::LogRecord& log, int column) {
    switch (column) {
    case Time:
        return log.bestTimeNs();
    case Severity:
        return std::int64_t{query::severityOf(data.dictionary(), log)};
    case Sender:
        return data::serviceName(data.dictionary(), log.resource);
    case InSpan:
        return spanNameOfLog(data, log);
    default:
        return data.dictionary()[log.body.text];
    }
}

DetailsPage logPage(const data::Dictionary& dictionary, const data::LogRecord& log) {
    DetailsPage page{qs(query::severityName(dictionary, log)) + " log record",
                     clockText(log.bestTimeNs(), true)};
    page.title = page.title.trimmed();
    std::vector<DetailsRow> about{
        {.value = qs(query::logBody(dictionary, log)), .style = DetailsRow::Style::Paragraph}};
    if (log.trace)
        about.push_back({"trace", traceIdText(log.trace)});
    if (log.span != SpanId{})
        about.push_back({"span", qs(toHex(log.span))});
    page.sections = {{"Message", std::move(about)},
                     {"Attributes", attributeRows(dictionary, log.attributes)},
                     {"Resource", attributeRows(dictionary, dictionary[log.resource].attributes)}};
    return page;
}

} // namespace

LogsView::LogsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), summary_(new ElidedLabel(Tone::Muted)),
      search_(new QLineEdit), severity_(new QComboBox), table_(new TableView(state, logColumns())),
      body_(new ContentOrReason(table_)), query_(state, this) {
    table_->setAccessibleName("Log records");
    search_->setPlaceholderText("Search logs");
    search_->setAccessibleName("Search logs");
    search_->setClearButtonEnabled(true);
    severity_->setAccessibleName("Lowest severity");
    severity_->addItem("All levels", 0);
    severity_->addItem("Warnings and up", query::kWarnSeverity);
    severity_->addItem("Errors", query::kErrorSeverity);
    auto* header = layOutView(this, body_);
    header->addWidget(summary_, 1);
    header->addWidget(severity_);
    header->addWidget(search_, 1);

    connect(&state_, &AppState::selectionChanged, this, &LogsView::refresh);
    connect(search_, &QLineEdit::textChanged, this, &LogsView::refresh);
    connect(severity_, &QComboBox::currentIndexChanged, this, &LogsView::refresh);
    refresh();
}

void LogsView::refresh() {
    const query::LogSearch search{search_->text().toStdString(),
                                  static_cast<std::uint8_t>(severity_->currentData().toInt())};
    query_.start(
        [search, selection = state_.selection()](const query::Dataset& data, std::stop_token stop) {
            return query::selectLogs(data, selection, search, stop);
        },
        [this](Result<std::vector<std::uint32_t>> logs, const DatasetPtr& data) {
            const auto held = static_cast<std::int64_t>(query::logCount(*data));
            const auto shown = logs ? std::ssize(*logs) : 0;
            summary_->setText(qs((shown == held ? "" : formatCount(shown) + " of ") +
                                 countOf(held, "log record")));
            if (!logs)
                body_->showError(logs.error());
            else if (logs->empty())
                explainEmpty(*data);
            else
                present(std::move(*logs), data);
        });
}

void LogsView::present(std::vector<std::uint32_t> logs, const DatasetPtr& data) {
    const auto count = logs.size();
    const auto logAt =
        [data, all = std::make_shared<const std::vector<std::uint32_t>>(std::move(logs))](
            std::size_t row) -> const data::LogRecord& { return query::logAt(*data, (*all)[row]); };
    const auto identity = [data, logAt](std::size_t row) {
        const auto& log = logAt(row);
        return mixHash(hashBytes(data->dictionary()[log.body.text]),
                       static_cast<std::uint64_t>(log.bestTimeNs()) ^ raw(log.span));
    };
    table_->setRows(
        {count, [=](auto row, int column) { return logCell(*data, logAt(row), column); },
         [=](auto row, int column) { return logSortKey(*data, logAt(row), column); }, identity},
        [this, data, logAt](std::size_t row) { open(*data, logAt(row)); },
        [this, data, logAt](std::size_t row) {
            state_.inspect(logPage(data->dictionary(), logAt(row)));
        });
    body_->showContent();
    if (state_.follows() && query_.isRepeat())
        table_->scrollToBottom();
}

void LogsView::explainEmpty(const query::Dataset& data) {
    if (query::logCount(data) == 0)
        return body_->showReason("There are no log records here. Open or receive OTLP logs to "
                                 "see them beside their spans.");
    if (!search_->text().isEmpty() || severity_->currentIndex() != 0)
        return body_->showReason(
            "No log record of this selection matches the search and the level.",
            {{"Show all levels and texts", [this] {
                  search_->clear();
                  severity_->setCurrentIndex(0);
              }}});
    std::vector<Choice> choices;
    if (const auto span = state_.currentSpan(); state_.selection().span && span.trace)
        choices.push_back({"Logs of the whole trace", [this, span] {
                               state_.select(query::withScope(*state_.data(), state_.selection(),
                                                              span, query::Scope::Trace));
                           }});
    choices.push_back({"All logs", [this] { state_.select({state_.selection().type}); }});
    body_->showReason("No log record belongs to this selection.", choices);
}

void LogsView::open(const query::Dataset& data, const data::LogRecord& log) {
    if (const auto span = spanOfLog(data, log); span != query::kNoSpan)
        state_.openSpan(query::refOf(data.spans()[span]));
    state_.inspect(logPage(data.dictionary(), log));
}

} // namespace spanfire::views
