#include "views/harness/window_test.h"

#include "gui/dock_area.h"
#include "support/results.h"
#include "views/state/query_runner.h"

#include <QAbstractButton>
#include <QApplication>
#include <QWindow>
#include <QtCore/qtestsupport_core.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

namespace spanfire::test {
namespace {

bool showsOnScreen(const QWidget* widget) {
    return widget->isVisible() && views::isOnScreen(widget);
}

} // namespace

WindowTest::WindowTest()
    : window_(std::make_unique<gui::MainWindow>(gui::MainWindow::Settings::Fresh)) {
    window_->show();
    window_->activateWindow();
    waitUntil([this] { return window_->isActiveWindow(); });
}

void WindowTest::openDemo() {
    window_->session().openDemo(ingest::kDemos[0]);
    settle();
}

void WindowTest::open(const std::vector<std::string>& sources) {
    window_->session().open(sources);
    settle();
}

void WindowTest::receive(data::Batch batch) {
    std::shared_ptr<ingest::Ingest> ingest;
    window_->session().ingestForReceiving(
        [&](const auto& ready) { ingest = ready.value_or(nullptr); });
    settle();
    if (!ingest)
        throw std::runtime_error("the window has no workspace to receive into");
    must(ingest->push(std::move(batch), [](const auto&) {}));
    ingest->drain();
    const auto commit = must(ingest->workspace().snapshot())->commit;
    waitUntil([&] { return state().data()->snapshot().commit >= commit; });
}

void WindowTest::select(const query::Selection& selection) {
    state().select(selection);
    settle();
}

void WindowTest::settle() {
    window_->settle();
}

void WindowTest::waitUntil(const std::function<bool()>& condition) {
    constexpr int kPatienceMs = 120'000;
    if (!QTest::qWaitFor(condition, kPatienceMs))
        throw std::runtime_error("gave up waiting");
    settle();
}

QWidget& WindowTest::view(const QString& name) {
    auto* raised = window_->docks().raiseView(name);
    if (!raised)
        throw std::runtime_error("no such view: " + name.toStdString());
    settle();
    return *raised;
}

void WindowTest::click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers) {
    if (!showsOnScreen(&widget) || !widget.rect().contains(at.toPoint()))
        throw std::runtime_error("the click is not on screen");
    QTest::mouseClick(widget.window()->windowHandle(), Qt::LeftButton, modifiers,
                      widget.mapTo(widget.window(), at.toPoint()));
    settle();
}

void WindowTest::doubleClick(QWidget& widget, QPointF at) {
    QTest::mouseDClick(widget.window()->windowHandle(), Qt::LeftButton, {},
                       widget.mapTo(widget.window(), at.toPoint()));
    settle();
}

void WindowTest::clickButton(const QString& text) {
    for (auto* button : window_->findChildren<QAbstractButton*>())
        if (showsOnScreen(button) && button->text().contains(text))
            return click(*button, button->rect().center());
    throw std::runtime_error("no such button: " + text.toStdString());
}

void WindowTest::clickRow(views::TableView& table, int position) {
    table.scrollTo(table.model()->index(position, 0));
    click(*table.viewport(),
          {table.viewport()->width() / 2.0,
           table.rowViewportPosition(position) + table.rowHeight(position) / 2.0});
}

void WindowTest::press(const QString& keys) {
    const auto key = QKeySequence(keys)[0];
    QTest::keyClick(window_->windowHandle(), key.key(), key.keyboardModifiers());
    settle();
}

void WindowTest::trigger(views::ActionId actionId) {
    if (!state().actions().find(actionId))
        throw std::runtime_error("no such action: " + std::to_string(raw(actionId)));
    state().actions().trigger(actionId);
    settle();
}

QString WindowTest::cellText(const views::TableView& table, int position, int column) {
    return table.model()->index(position, column).data().toString();
}

std::string WindowTest::textIn(const QWidget& widget) {
    QString text;
    for (const auto* child : widget.findChildren<QWidget*>())
        if (showsOnScreen(child) &&
            (child->inherits("QLabel") || child->inherits("QAbstractButton")))
            text += child->property("text").toString() + '\n';
    return text.toStdString();
}

} // namespace spanfire::test
