#include "gui/connect_dialog.h"

#include "core/pulling.h"
#include "net/backends/saved_connections.h"
#include "views/state/handover.h"
#include "views/widgets/labels.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

namespace spanfire::gui {
namespace {

using views::qs;

struct BackendListing {
    std::set<std::string> services;
    QStringList remarks;
};

/// A connection that has a name is saved once it has worked.
Result<BackendListing> tryAndSave(const net::Connection& connection, coverage::Interval time,
                                  std::stop_token stop) {
    const auto backends = net::openBackends({&connection, 1}, {.stop = stop});
    SPANFIRE_TRY(backends);
    if (!backends->undecided.empty())
        return fail(Errc::Usage, "{}", backends->undecided[0]);
    auto services = backends->services(time);
    SPANFIRE_TRY(services);
    BackendListing listing{*std::move(services)};
    QStringList sources;
    for (const auto& source : backends->dataSources)
        sources.append(qs(source.name));
    if (!sources.isEmpty())
        listing.remarks.append("Data sources: " + sources.join(", ") + ".");
    for (const auto& warning : backends->warnings)
        listing.remarks.append("Warning: " + qs(warning) + ".");
    if (!connection.name.empty())
        SPANFIRE_TRY(core::saveConnection(connection));
    return listing;
}

} // namespace

ConnectDialog::ConnectDialog(views::AppState& state, Chosen chosen, QWidget* parent)
    : QDialog(parent), state_(state), chosen_(std::move(chosen)), name_(new QComboBox),
      from_(new QLineEdit("-1h")), to_(new QLineEdit("now")), limit_(new QSpinBox),
      services_(new QListWidget), status_(views::plainLabel()) {
    setWindowTitle("Connect");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    auto* list = buttons->addButton("List services", QDialogButtonBox::ActionRole);
    connect_ = buttons->addButton("Connect", QDialogButtonBox::AcceptRole);
    connect(list, &QPushButton::clicked, this, &ConnectDialog::listServices);
    connect(buttons, &QDialogButtonBox::accepted, this, &ConnectDialog::choose);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* columns = new QHBoxLayout;
    columns->setSpacing(fontMetrics().height());
    columns->addLayout(makeSettings(), 3);
    columns->addLayout(makeSelection(), 2);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(columns, 1);
    layout->addWidget(status_);
    layout->addWidget(buttons);
    status_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    setMinimumWidth(48 * fontMetrics().height());
    list->setDefault(true);
    forgetServices();

    auto saved = net::readConnections(core::connectionsFile());
    if (!saved)
        showStatus(qs(saved.error().message), true);
    saved_ = std::move(saved).value_or(saved_);
    for (const auto& connection : saved_)
        name_->addItem(qs(connection.name));
    connect(name_, &QComboBox::activated, this, [this](int at) { showConnection(saved_[at]); });
    if (!saved_.empty()) {
        name_->setCurrentIndex(name_->count() - 1);
        showConnection(saved_.back());
    }
}

ConnectDialog::~ConnectDialog() {
    stop_.request_stop();
    views::waitFor(pool_);
}

QLayout* ConnectDialog::makeSettings() {
    auto* form = new QFormLayout;
    form->setVerticalSpacing(fontMetrics().height() / 5);
    name_->setEditable(true);
    name_->setInsertPolicy(QComboBox::NoInsert);
    name_->lineEdit()->setPlaceholderText("With a name, the connection is saved");
    connect(name_->lineEdit(), &QLineEdit::textEdited, this, &ConnectDialog::forgetServices);
    form->addRow("Name", name_);
    for (const auto& option : net::connectionOptions()) {
        auto* field = settings_.emplace_back(new QLineEdit);
        field->setObjectName(qs(option.flag));
        field->setToolTip(views::plainTooltip(qs(option.help)));
        if (option.valueName == "URL")
            field->setPlaceholderText("URL");
        connect(field, &QLineEdit::textEdited, this, &ConnectDialog::forgetServices);
        form->addRow(qs(option.label), field);
    }
    return form;
}

QLayout* ConnectDialog::makeSelection() {
    auto* form = new QFormLayout;
    for (auto* field : {from_, to_})
        field->setToolTip("RFC 3339, Unix time, now, or a time ago such as -15m");
    from_->setObjectName("--from");
    to_->setObjectName("--to");
    limit_->setRange(0, 1'000'000);
    limit_->setSpecialValueText("All");
    limit_->setValue(static_cast<int>(net::PullRequest().limit));
    form->addRow("From", from_);
    form->addRow("To", to_);
    form->addRow("Traces", limit_);
    services_->setSelectionMode(QAbstractItemView::MultiSelection);
    services_->setAccessibleName("Services");
    connect(services_, &QListWidget::itemSelectionChanged, this, [this] {
        connect_->setText(services_->selectedItems().isEmpty() ? "Connect" : "Connect and pull");
    });
    auto* column = new QVBoxLayout;
    column->addLayout(form);
    column->addWidget(views::plainLabel("Services"));
    column->addWidget(services_, 1);
    return column;
}

void ConnectDialog::showConnection(const net::Connection& connection) {
    for (auto field = settings_.begin(); const auto& option : net::connectionOptions())
        (*field++)->setText(qs(connection.*option.member));
    listServices();
}

Result<net::Connection> ConnectDialog::enteredConnection() const {
    net::Connection connection{.name = name_->currentText().trimmed().toStdString()};
    for (auto field = settings_.begin(); const auto& option : net::connectionOptions()) {
        const auto text = (*field++)->text().trimmed().toStdString();
        if (const auto applied = text.empty() ? Result<void>() : option.apply(connection, text);
            !applied)
            return fail(within(option.label, applied.error()));
    }
    if (!connection.hasUrl())
        return fail(Errc::Usage, "Give the URL of Grafana, Jaeger, Tempo or Pyroscope");
    return connection;
}

Result<coverage::Interval> ConnectDialog::enteredRange() const {
    const auto fromNs = parseTime(from_->text().trimmed().toStdString(), nowNs());
    SPANFIRE_TRY(fromNs);
    const auto toNs = parseTime(to_->text().trimmed().toStdString(), nowNs());
    SPANFIRE_TRY(toNs);
    return net::pullRange(*fromNs, *toNs);
}

void ConnectDialog::showStatus(const QString& text, bool isError) {
    status_->setText(text);
    views::setTone(status_, isError ? views::Tone::Error : views::Tone::Muted);
}

void ConnectDialog::forgetServices() {
    std::exchange(stop_, {}).request_stop();
    tried_.reset();
    services_->clear();
    connect_->setEnabled(false);
    showStatus("Give Grafana's URL or the backends' own, and list the services. Secrets stay in "
               "their files or variables.");
}

void ConnectDialog::listServices() {
    forgetServices();
    const auto connection = enteredConnection();
    const auto time = enteredRange();
    if (!connection || !time)
        return showStatus(qs(connection ? time.error().message : connection.error().message), true);
    showStatus("Connecting…");
    const auto stop = stop_.get_token();
    const auto show = [this, connection, stop](const Result<BackendListing>& listing) {
        if (stop.stop_requested())
            return;
        if (!listing)
            return showStatus(qs(listing.error().message), true);
        tried_ = *connection;
        for (const auto& service : listing->services)
            services_->addItem(qs(service));
        auto remarks = listing->remarks;
        remarks.append(
            listing->services.empty()
                ? "No service has data in that time."
                : "Choose services to pull, or connect without any and paste a trace id.");
        showStatus(remarks.join(' '));
        connect_->setEnabled(true);
        connect_->setDefault(true);
    };
    state_.workers().run(this, [=] { return tryAndSave(*connection, *time, stop); }, show, &pool_);
}

void ConnectDialog::choose() {
    const auto time = enteredRange();
    if (!time)
        return showStatus(qs(time.error().message), true);
    net::PullRequest request{.time = *time, .limit = static_cast<std::size_t>(limit_->value())};
    for (const auto* item : services_->selectedItems())
        request.services.push_back(item->text().toStdString());
    chosen_(tried_.value(), request.services.empty() ? std::nullopt : std::optional(request));
    accept();
}

} // namespace spanfire::gui
