#pragma once

#include <QDockWidget>

namespace spanfire::views {

enum class ViewId {
    Strip,
    Entities,
    Timeline,
    Spans,
    Operations,
    Logs,
    Flame,
    Functions,
    Compare,
    Findings,
    Details,
    Query,
    Breakdown,
    Threads,
    Tree,
    Source,
    Map,
    Notes,
};

/// The dock that holds a view. Qt calls a dock visible even while it is behind another tab.
class ViewDock : public QDockWidget {
public:
    ViewDock(ViewId view, const QString& title, QWidget* parent);

private:
    friend bool isOnScreen(const QWidget* widget);
    friend bool isOnScreen(const QWidget& window, ViewId view);

    ViewId view_;
    bool isOnScreen_ = false;
};

/// False if the widget is in a dock that is closed or behind another tab.
bool isOnScreen(const QWidget* widget);
bool isOnScreen(const QWidget& window, ViewId view);

} // namespace spanfire::views
