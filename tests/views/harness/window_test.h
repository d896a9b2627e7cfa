#pragma once

#include "gui/main_window.h"
#include "model/data/batch.h"
#include "support/files.h"
#include "views/widgets/table_view.h"

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <ostream>
#include <stdexcept>

inline void PrintTo(const QString& text, std::ostream* out) {
    *out << '"' << text.toStdString() << '"';
}

namespace spanfire::test {

/// The real window, off screen at 1280x720, with default settings. Each step waits until all the
/// work that it caused is done and painted.
class WindowTest : public testing::Test {
protected:
    WindowTest();

    gui::MainWindow& window() { return *window_; }
    views::AppState& state() { return window_->state(); }

    void openDemo();
    void open(const std::vector<std::string>& sources);
    /// Stores the batch in the window's workspace as a receiver would.
    void receive(data::Batch batch);
    void select(const query::Selection& selection);
    void settle();
    /// Runs the event loop until it holds. Throws if it does not within two minutes.
    void waitUntil(const std::function<bool()>& condition);

    /// Raises the view with this name in the dock table, and returns it.
    QWidget& view(const QString& name);
    /// The first widget of this type, and name if one is given, in a view or the window.
    template <class Widget>
    Widget& find(QWidget& within, const QString& name = {}) {
        for (auto* widget : within.findChildren<QWidget*>(name))
            if (auto* found = dynamic_cast<Widget*>(widget))
                return *found;
        throw std::runtime_error("no such widget: " + name.toStdString());
    }

    void click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers = {});
    void doubleClick(QWidget& widget, QPointF at);
    /// The visible button whose text holds this.
    void clickButton(const QString& text);
    /// By its position on screen.
    void clickRow(views::TableView& table, int position);
    /// Sends "Shift+F" or the like to the widget that has the focus.
    void press(const QString& keys);
    void trigger(views::ActionId actionId);

    static QString cellText(const views::TableView& table, int position, int column);
    /// The text of the visible labels and buttons in it, a line each.
    static std::string textIn(const QWidget& widget);

    TempDir folder;

private:
    std::unique_ptr<gui::MainWindow> window_;
};

} // namespace spanfire::test
