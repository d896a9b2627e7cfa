#include "gui/receiver_control.h"
#include "net/harness/client.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/results.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QScrollBar>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ReceiverWindow : public WindowTest {
protected:
    gui::ReceiverControl& control() { return gui::ReceiverControl::of(window()); }
    const std::optional<reception::Settings>& listening() { return control().state().listening(); }
    std::string summary() {
        return find<QAbstractButton>(window(), "receiverSummary").text().toStdString();
    }

    void listen() {
        control().listen(settings);
        settle();
    }

    Client client() { return {Transport::Http, listening().value().endpoints}; }

    /// Until the window shows it.
    void send(Signal signal, const RequestSpec& spec) {
        const auto commit = state().data()->snapshot().commit;
        const auto requests = control().state().status().of(signal).requests;
        ASSERT_EQ(client().send(signal, requestOf(signal, spec)).status, 200);
        waitUntil([&] {
            return state().data()->snapshot().commit > commit &&
                   control().state().status().of(signal).requests > requests;
        });
    }

    views::TableView& panelTable(const QString& name) {
        trigger(views::ActionId::ReceiverPanel);
        return find<views::TableView>(find<QDialog>(window(), "receiverPanel"), name);
    }

    reception::Settings settings{
        .endpoints = {reception::Address{"127.0.0.1", 0}, reception::Address{"127.0.0.1", 0}}};
};

TEST_F(ReceiverWindow, TheStartPageSaysWhereToSendAndCopiesTheSetup) {
    EXPECT_EQ(summary(), "Not listening");
    listen();
    const auto [grpc, http] = listening().value().endpoints;
    EXPECT_THAT(textIn(window()), HasSubstr("Listening on " + grpc->text() + " (gRPC)"));
    EXPECT_THAT(textIn(window()), HasSubstr("Nothing has arrived yet"));
    clickButton("Collector configuration");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr(grpc->text()));
    clickButton("OTEL_ variables");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                HasSubstr("OTEL_EXPORTER_OTLP_ENDPOINT=http://" + http->text()));

    clickButton("Stop");
    EXPECT_EQ(summary(), "Not listening");
    EXPECT_FALSE(state().actions().find(views::ActionId::ReceiverListen)->isChecked());
    settings.endpoints = {grpc, http};
    EXPECT_TRUE(core::Receiver::open(settings)) << "the ports are free again";
}

TEST_F(ReceiverWindow, ArrivalsRefusalsAndCoverageAreShownAndTheDataLasts) {
    listen();
    send(Signal::Traces, {.count = 3});
    EXPECT_THAT(summary(), HasSubstr("Traces arriving, no profiles yet"));
    client().header("Content-Type: <b>bold</b>").send(Signal::Logs, "x");
    send(Signal::Profiles, {.count = 4});
    EXPECT_THAT(summary(), Not(HasSubstr("no profiles")));
    EXPECT_THAT(summary(), HasSubstr("1 refused"));
    EXPECT_THAT(summary(), testing::ContainsRegex("75(.0)?% of samples linked"));

    EXPECT_EQ(cellText(panelTable("arrivals"), 0, 1), "3 spans");
    EXPECT_EQ(cellText(panelTable("arrivals"), 1, 8), "1.10");
    EXPECT_THAT(cellText(panelTable("refusals"), 0, 3).toStdString(), HasSubstr("test-sender"));
    EXPECT_THAT(cellText(panelTable("refusals"), 0, 4).toStdString(), HasSubstr("<b>bold</b>"));
    EXPECT_THAT(textIn(window()), HasSubstr("Refused logs over HTTP from 127.0.0.1:"));
    EXPECT_EQ(cellText(panelTable("services"), 0, 0), "shop");
    EXPECT_THAT(cellText(panelTable("services"), 0, 4).toStdString(), testing::StartsWith("75"));
    EXPECT_EQ(totalsOf(datasetIn(window().session().path())), (Totals{3, 4, 0, 0}));
}

TEST_F(ReceiverWindow, APauseHoldsTheViewsAndLosesNothing) {
    listen();
    send(Signal::Traces, {.count = 3});
    trigger(views::ActionId::ReceiverPause);
    ASSERT_EQ(client().send(Signal::Traces, requestOf(Signal::Traces, {10, 2})).status, 200);
    // Two status reports span several looks at the workspace.
    for (const std::int64_t requests : {1, 2}) {
        client().send(Signal::Logs, "");
        waitUntil([&] { return control().state().status().of(Signal::Logs).requests == requests; });
    }
    settle();
    EXPECT_EQ(state().data()->spans().size(), 3U);
    EXPECT_THAT(textIn(window()), HasSubstr("What arrives is still stored"));
    clickButton("Resume");
    waitUntil([&] { return state().data()->spans().size() == 5; });
}

TEST_F(ReceiverWindow, ClearAsksFirstAndKeepsImportedFiles) {
    open({folder.write("a.folded", "main 1\n")});
    listen();
    send(Signal::Traces, {.count = 3});
    trigger(views::ActionId::ReceiverClear);
    clickButton("Cancel");
    EXPECT_EQ(totalsOf(datasetIn(window().session().path())), (Totals{3, 1, 0, 0}));
    trigger(views::ActionId::ReceiverClear);
    clickButton("Delete");
    waitUntil([&] { return totalsOf(*state().data()) == Totals{0, 1, 0, 0}; });
    send(Signal::Traces, {.count = 2});
    EXPECT_EQ(totalsOf(*state().data()), (Totals{2, 1, 0, 0}));
}

TEST_F(ReceiverWindow, EnterOnTheScrapeCardAsksForAServerAndSaysWhatIsWrongWithIt) {
    const WebServer server([](const std::string&) { return WebServer::response(404, ""); });
    listen();
    for (auto* card : window().findChildren<QAbstractButton*>())
        if (card->text() == "Scrape a Go server")
            card->setFocus();
    press("Return");
    auto& dialog = find<QDialog>(window(), "scrapeDialog");
    find<QLineEdit>(dialog, "address").setText("6060");
    dialog.accept();
    EXPECT_THAT(textIn(dialog), HasSubstr("expected HOST:PORT"));
    find<QLineEdit>(dialog, "address").setText(QString::fromStdString(server.url()));
    dialog.accept();
    waitUntil([&] { return textIn(window()).find("404 (the program must") != std::string::npos; });
    EXPECT_THAT(summary(), HasSubstr("scraping held up"));
}

TEST_F(ReceiverWindow, LiveDataStealsNeitherSelectionNorScrollNorFocus) {
    listen();
    send(Signal::Traces, {.count = 200});
    send(Signal::Profiles, {.count = 200});
    auto& spans = find<views::TableView>(view("spans"));
    clickRow(spans, 120);
    view("spans");
    spans.setFocus();
    state().selectFrame({"work", {"main", "work"}});
    settle();
    spans.verticalScrollBar()->setValue(50);
    const auto selection = state().selection();
    const auto span = state().currentSpan();
    const auto scroll = spans.verticalScrollBar()->value();
    const auto* focus = QApplication::focusWidget();
    ASSERT_NE(selection, query::Selection{});
    ASSERT_GT(scroll, 0);

    send(Signal::Traces, {.first = 201, .count = 100});
    send(Signal::Profiles, {.first = 201, .count = 100});
    EXPECT_EQ(spans.model()->rowCount(), 300);
    EXPECT_EQ(state().selection(), selection);
    EXPECT_EQ(state().currentSpan(), span);
    EXPECT_EQ(state().frame().name, "work");
    EXPECT_EQ(spans.verticalScrollBar()->value(), scroll);
    EXPECT_EQ(QApplication::focusWidget(), focus);
}

TEST_F(ReceiverWindow, LiveDataReachesTheFlameGraphAndLeavesItsZoom) {
    listen();
    send(Signal::Profiles, {.count = 200});
    auto* canvas = &find<views::FlameCanvas>(view("flame"));
    for (auto* each : view("flame").findChildren<views::FlameCanvas*>())
        canvas = each->isVisible() ? each : canvas;
    click(*canvas->viewport(), canvas->rectOf(layout::BoxIndex{1}).center());
    press("W");
    ASSERT_TRUE(canvas->isZoomed());
    const auto range = std::pair(canvas->from(), canvas->to());

    send(Signal::Profiles, {.first = 201, .count = 100});
    EXPECT_THAT(textIn(view("flame")), HasSubstr("300 samples"));
    EXPECT_EQ(std::pair(canvas->from(), canvas->to()), range);
    EXPECT_EQ(state().frame().name, "main");
}

TEST_F(ReceiverWindow, ABusyPortOffersAnother) {
    const auto other = must(core::Receiver::open(settings));
    settings.endpoints.http = other->settings().endpoints.http;
    listen();
    EXPECT_FALSE(listening());
    EXPECT_THAT(textIn(window()),
                HasSubstr(settings.endpoints.http->text() + ": the port is in use"));
    EXPECT_EQ(window().session().path(), "") << "no workspace was made in vain";

    clickButton("Use ");
    ASSERT_TRUE(listening());
    EXPECT_NE(listening()->endpoints.http, settings.endpoints.http);
    EXPECT_THAT(textIn(window()), Not(HasSubstr("in use")));
}

TEST_F(ReceiverWindow, TheSettingsAreCheckedAndThenUsed) {
    listen();
    trigger(views::ActionId::ReceiverSettings);
    auto& dialog = find<QDialog>(window(), "receiverSettings");
    find<QLineEdit>(dialog, "--tls-cert").setText("alone.pem");
    dialog.accept();
    EXPECT_THAT(textIn(dialog), HasSubstr("“TLS certificate” and “TLS key” go together"));
    find<QLineEdit>(dialog, "--tls-cert").clear();
    find<QLineEdit>(dialog, "--grpc").setText("0.0.0.0:0");
    EXPECT_THAT(textIn(dialog), HasSubstr("Anyone who can reach 0.0.0.0:0"));
    find<QLineEdit>(dialog, "--grpc").setText("off");
    find<QLineEdit>(dialog, "--token-file").setText(folder.write("token", "secret").c_str());
    dialog.accept();
    settle();

    EXPECT_FALSE(listening().value().endpoints.grpc);
    EXPECT_EQ(client().send(Signal::Logs, "").status, 401);
    EXPECT_EQ(client().bearer("secret").send(Signal::Logs, "").status, 200);
}

TEST_F(ReceiverWindow, ListeningReplacesTheDemoAndOtherContentStopsIt) {
    openDemo();
    listen();
    send(Signal::Logs, {});
    EXPECT_EQ(totalsOf(*state().data()), (Totals{0, 0, 1, 0}));
    const auto received = window().session().path();

    window().session().close();
    settle();
    EXPECT_FALSE(listening());
    EXPECT_THAT(textIn(window()), HasSubstr("What was received is in " + received.string()));
    clickButton("Open it again");
    trigger(views::ActionId::ReceiverListen);
    send(Signal::Logs, {.first = 2});
    EXPECT_EQ(totalsOf(datasetIn(received))[2], 2);
}

TEST_F(ReceiverWindow, AWorkspaceThatAnotherWritesOffersANewOne) {
    const auto path = folder / "busy.spanfire";
    const auto writer = must(store::Workspace::open(path, store::Access::Write));
    open({path});
    listen();
    EXPECT_FALSE(listening());
    clickButton("Listen into a new workspace");
    EXPECT_TRUE(listening());
    EXPECT_NE(window().session().path(), path);
}

TEST_F(ReceiverWindow, DroppedDataIsSaid) {
    settings.maxWorkspaceBytes = 1 << 20;
    listen();
    for (std::uint64_t first = 1; first <= 30; ++first)
        client().send(Signal::Traces, requestOf(Signal::Traces, {first, 1, "shop", 100'000}));
    waitUntil([&] { return state().data()->snapshot().dropped.segments > 0; });
    EXPECT_THAT(textIn(window()), HasSubstr("oldest received data is being dropped"));
    EXPECT_THAT(summary(), HasSubstr("oldest data dropped"));
}

TEST_F(ReceiverWindow, ForwardingIsSetInTheSettingsAndItsStateIsShown) {
    const Served backend(folder / "backend.spanfire");
    listen();
    trigger(views::ActionId::ReceiverSettings);
    auto& dialog = find<QDialog>(window(), "receiverSettings");
    const auto url = "http://" + backend.endpoints.http->text();
    find<QLineEdit>(dialog, "--forward").setText(url.c_str());
    find<QLineEdit>(dialog, "--forward-tls-key").setText("alone.pem");
    dialog.accept();
    EXPECT_THAT(textIn(dialog), HasSubstr("“Client certificate” and “Client key” go together"));
    find<QLineEdit>(dialog, "--forward-tls-key").clear();
    dialog.accept();
    settle();

    backend.limitFileSize(4096);
    send(Signal::Traces, {.count = 3});
    waitUntil([&] { return summary().find("forwarding held up") != std::string::npos; });
    auto& table = panelTable("forwarding");
    EXPECT_TRUE(table.isVisible());
    EXPECT_EQ(cellText(table, 0, 2), "3");
    EXPECT_THAT(cellText(table, 0, 6).toStdString(), HasSubstr("HTTP 503"));
    EXPECT_THAT(textIn(window()), HasSubstr("Cannot send traces: " + url));

    backend.limitFileSize(std::nullopt);
    waitUntil([&] { return cellText(table, 0, 6) == "Up to date"; });
    EXPECT_EQ(cellText(table, 0, 1), "3");
    EXPECT_THAT(summary(), Not(HasSubstr("held up")));
    EXPECT_EQ(totalsOf(datasetIn(folder / "backend.spanfire"))[0], 3);
}

} // namespace
} // namespace spanfire::test
