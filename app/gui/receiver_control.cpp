#include "gui/receiver_control.h"

#include "gui/features.h"
#include "gui/main_window.h"
#include "gui/program_control.h"
#include "model/query/records.h"
#include "model/reception/sender_setup.h"
#include "model/store/clear.h"
#include "views/findings/finding_page.h"
#include "views/receiver/receiver_overview.h"
#include "views/receiver/receiver_panel.h"
#include "views/receiver/receiver_settings_dialog.h"
#include "views/receiver/receiver_summary.h"
#include "views/receiver/scrape_dialog.h"
#include "views/start/start_page.h"
#include "views/state/handover.h"
#include "views/widgets/labels.h"

#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QStatusBar>

namespace spanfire::gui {
namespace {

using views::Notice;
using views::qs;

constexpr const char* kReceiverNotice = "receiver";
constexpr int kStatusMs = 500;

QString settingsKeyOf(const reception::Option& option) {
    return "receiver/" + qs(option.flag.substr(2));
}

reception::Settings rememberedSettings() {
    reception::Settings settings;
    const QSettings saved;
    for (const auto& option : reception::options())
        if (const auto text = saved.value(settingsKeyOf(option)).toString(); !text.isEmpty())
            option.apply(settings, text.toStdString()); // One that is damaged keeps its default.
    return settings;
}

void rememberSettings(const reception::Settings& settings) {
    QSettings saved;
    for (const auto& option : reception::options())
        saved.setValue(settingsKeyOf(option), qs(option.text(settings)));
}

QString portsIn(const reception::Endpoints& endpoints) {
    QStringList ports;
    for (const auto& address : {endpoints.grpc, endpoints.http})
        if (address)
            ports << (address->port == 0 ? "any free port" : QString::number(address->port));
    return ports.join(" and ");
}

} // namespace

void installReceiver(MainWindow& window) {
    new ReceiverControl(window);
}

ReceiverControl::ReceiverControl(MainWindow& window)
    : QObject(&window), window_(window), shown_(window.state()), pause_(window),
      program_(new ProgramControl(window)),
      settings_(window.remembers() ? rememberedSettings() : reception::Settings{}) {
    serial_.setMaxThreadCount(1);
    addActions();
    addViews();
    showLiveActions();
    connect(program_, &ProgramControl::recordingChanged, this, &ReceiverControl::showLiveActions);
    connect(&statusTimer_, &QTimer::timeout, this,
            [this] { shown_.setStatus(running_->receiver->status()); });
    connect(&window.session(), &Session::aboutToReplace, this, &ReceiverControl::leaveWorkspace);
    connect(&window.state(), &views::AppState::dataChanged, this,
            &ReceiverControl::tellOfDroppedData);
}

ReceiverControl::~ReceiverControl() {
    views::waitFor(serial_);
    if (running_)
        running_->receiver.reset();
}

ReceiverControl& ReceiverControl::of(MainWindow& window) {
    return *window.findChild<ReceiverControl*>();
}

void ReceiverControl::addActions() {
    auto& state = window_.state();
    listenAction_ = state.actions().add({.id = views::ActionId::ReceiverListen,
                                         .menu = "Receiver",
                                         .group = -1,
                                         .text = "Listen",
                                         .keys = {"Ctrl+L"},
                                         .icon = views::Icon::Listen,
                                         .checkable = true,
                                         .onToolbar = true},
                                        [this] { running_ ? stop() : listen(settings_); });
    state.actions().add({.id = views::ActionId::ReceiverScrape,
                         .menu = "Receiver",
                         .group = -1,
                         .text = "Scrape a Go server…",
                         .icon = views::Icon::Download},
                        [this] { askForGoServer(); });
    clearAction_ = state.actions().add({.id = views::ActionId::ReceiverClear,
                                        .menu = "Receiver",
                                        .text = "Clear received data…",
                                        .icon = views::Icon::Trash},
                                       [this] { askToClear(); });
    state.actions().add(
        {.id = views::ActionId::ReceiverSettings, .menu = "Receiver", .text = "Receiver settings…"},
        [this] { editSettings(); });
    const auto addCopy = [&](views::ActionId id, const char* text, auto write) {
        state.actions().add({.id = id, .menu = "Receiver", .group = 1, .text = text},
                            [this, &state, write] {
                                state.copy(qs(write(shown_.listening().value_or(settings_))));
                            });
    };
    addCopy(views::ActionId::ReceiverCopyCollector, "Copy Collector configuration",
            reception::collectorConfiguration);
    addCopy(views::ActionId::ReceiverCopyEnvironment, "Copy OTEL_ variables",
            reception::sdkEnvironment);
}

void ReceiverControl::addViews() {
    window_.statusBar()->addWidget(new views::ReceiverSummary(shown_));
    auto* panel = new views::ReceiverPanel(shown_, &window_);
    window_.state().actions().add(
        {.id = views::ActionId::ReceiverPanel, .menu = "Receiver", .text = "Receiver status"},
        [panel] {
            panel->show();
            panel->raise();
            panel->activateWindow();
        });
    auto* overview = new views::ReceiverOverview(shown_);
    window_.startPage().setReceiverPanel(overview);
    overview->hide();
    connect(&shown_, &views::ReceiverState::changed, overview,
            [this, overview] { overview->setVisible(shown_.listening().has_value()); });
}

void ReceiverControl::editSettings() {
    const auto chosen = [this](reception::Settings settings) {
        // The dialog shows neither of these.
        settings.symbolFolders = settings_.symbolFolders;
        for (auto& target : settings.scrape)
            for (const auto& earlier : settings_.scrape)
                if (target.url == earlier.url && target.login.empty())
                    target.login = earlier.login;
        if (window_.remembers())
            rememberSettings(settings);
        listen(settings);
    };
    (new views::ReceiverSettingsDialog(settings_, chosen, &window_))->open();
}

void ReceiverControl::askForGoServer() {
    // Senders keep the ports that they know, and servers from before a stop are not taken up again.
    auto settings = shown_.listening().value_or(settings_);
    settings.symbolFolders = settings_.symbolFolders;
    if (!shown_.listening())
        settings.scrape.clear();
    (new views::ScrapeDialog(
         settings, [this](const auto& chosen) { listen(chosen); }, &window_))
        ->open();
}

void ReceiverControl::askToClear() {
    auto* question = new QMessageBox(
        QMessageBox::Warning, "Clear received data",
        "Delete all that this workspace has received or scraped, also before today?",
        QMessageBox::Cancel, &window_);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setInformativeText(
        "What was imported from files stays, and listening goes on. This cannot be undone.");
    connect(question->addButton("Delete", QMessageBox::DestructiveRole), &QPushButton::clicked,
            this, &ReceiverControl::clear);
    question->setDefaultButton(QMessageBox::Cancel);
    question->open();
}

void ReceiverControl::clear() {
    if (!running_ || !running_->ingest)
        return;
    const auto cleared = [this](const Result<void>& outcome) {
        auto& state = window_.state();
        if (!outcome)
            return state.notify({Notice::Level::Error,
                                 "Not cleared. " + qs(outcome.error().message),
                                 {},
                                 kReceiverNotice});
        pause_.setPaused(false);
        state.reset();
        state.setFollows(true);
        state.tell("Cleared the received data");
    };
    window_.state().workers().run(
        this, [attempt = running_] { return store::clearReceived(attempt->ingest->workspace()); },
        cleared, &serial_);
}

void ReceiverControl::showLiveActions() {
    // A program that is being recorded writes to its workspace itself, so nobody else can clear it.
    clearAction_->setVisible(shown_.listening().has_value());
    pause_.setLive(shown_.listening() || program_->isRecording());
}

void ReceiverControl::addSymbolFolder(const std::string& folder) {
    settings_.symbolFolders.push_back(folder);
    if (shown_.listening())
        running_->receiver->addSymbolFolder(folder);
}

void ReceiverControl::listen(reception::Settings settings) {
    stop();
    settings_ = std::move(settings);
    const auto attempt = running_ = std::make_shared<Running>();
    listenAction_->setChecked(true);
    const auto open = [attempt, wanted = settings_] {
        return core::Receiver::open(wanted).map(
            [&](auto receiver) { attempt->receiver = std::move(receiver); });
    };
    const auto opened = [this, attempt](const Result<void>& outcome) {
        if (attempt != running_)
            return;
        if (outcome)
            return findWorkspace(attempt);
        outcome.error().code == Errc::Busy ? offerFreePorts(outcome.error())
                                           : showFailure(outcome.error());
    };
    window_.state().workers().run(this, open, opened, &serial_);
}

void ReceiverControl::findWorkspace(const RunningPtr& attempt) {
    window_.session().ingestForReceiving([this, attempt](auto ingest) {
        if (attempt != running_)
            return;
        const views::Choice afresh{"Listen into a new workspace", [this] {
                                       window_.session().close();
                                       listen(settings_);
                                   }};
        if (!ingest)
            return showFailure(ingest.error(), {afresh});
        attempt->ingest = *std::move(ingest);
        start(attempt);
    });
}

void ReceiverControl::start(const RunningPtr& attempt) {
    window_.state().workers().run(
        this, [attempt] { return attempt->receiver->start(*attempt->ingest); },
        [this, attempt](const Result<void>& outcome) {
            if (attempt == running_)
                outcome ? announceStart() : showFailure(outcome.error());
        },
        &serial_);
}

void ReceiverControl::announceStart() {
    const auto& settings = running_->receiver->settings();
    shown_.setListening(settings);
    showLiveActions();
    statusTimer_.start(kStatusMs);
    if (const auto& http = settings.endpoints.http)
        window_.state().setReceiverUrl(reception::urlOf(*http, settings));
    // Following would move a time range that the user has picked.
    if (window_.state().selection() == query::Selection{})
        window_.state().setFollows(true);
    droppedAtStart_ = query::droppedFrom(*window_.state().data());
    toldOfDropping_ = false;
    QStringList warnings;
    for (const auto& warning : reception::exposureWarnings(settings))
        warnings << views::sentence(warning);
    if (!warnings.isEmpty())
        window_.state().notify({Notice::Level::Warning,
                                warnings.join('\n'),
                                {{"Settings…", [this] { editSettings(); }}},
                                kReceiverNotice});
    window_.state().tell("Receiving into " + qs(window_.session().path().native()));
    emit started(settings);
}

void ReceiverControl::stop() {
    window_.state().withdrawNotice(kReceiverNotice);
    listenAction_->setChecked(false);
    if (statusTimer_.isActive())
        shown_.setStatus(running_->receiver->status());
    statusTimer_.stop();
    shown_.setListening(std::nullopt);
    showLiveActions();
    window_.state().setReceiverUrl({});
    const auto end = [ended = std::exchange(running_, nullptr)] {
        if (ended) {
            ended->receiver.reset();
            ended->ingest.reset();
        }
        return true;
    };
    window_.state().workers().run(this, end, [](bool) {}, &serial_);
}

void ReceiverControl::showFailure(const Error& error, std::vector<views::Choice> choices) {
    stop();
    choices.push_back({"Settings…", [this] { editSettings(); }});
    window_.state().notify({Notice::Level::Error, "Not listening: " + qs(error.message),
                            std::move(choices), kReceiverNotice});
}

void ReceiverControl::offerFreePorts(const Error& error) {
    window_.state().workers().run(
        this, [wanted = settings_.endpoints] { return core::withFreePorts(wanted); },
        [this, error, attempt = running_](const reception::Endpoints& offered) {
            if (attempt != running_)
                return;
            auto moved = settings_;
            moved.endpoints = offered;
            showFailure(error, {{"Use " + portsIn(offered), [this, moved] { listen(moved); }},
                                {"Try again", [this] { listen(settings_); }}});
        },
        &serial_);
}

void ReceiverControl::leaveWorkspace() {
    // If the receiver has no workspace yet, the demo is being replaced by the receiver's own
    // workspace, so it keeps running.
    if (!running_ || !running_->ingest)
        return;
    const auto path = running_->ingest->workspace().path();
    stop();
    window_.state().notify({Notice::Level::Info,
                            "Stopped listening. What was received is in " + qs(path.native()),
                            {{"Open it again", [this, path] { window_.session().open({path}); }}},
                            kReceiverNotice});
}

void ReceiverControl::tellOfDroppedData() {
    const auto& dropped = query::droppedFrom(*window_.state().data());
    if (!shown_.listening() || dropped == droppedAtStart_ || std::exchange(toldOfDropping_, true))
        return;
    window_.state().notify({Notice::Level::Info,
                            "The workspace has reached its limit of size or age, so the oldest "
                            "received data is being dropped.",
                            {{"Settings…", [this] { editSettings(); }}},
                            kReceiverNotice});
}

} // namespace spanfire::gui
