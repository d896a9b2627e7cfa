#pragma once

#include "views/state/action_id.h"
#include "views/widgets/icons.h"

#include <QAction>
#include <QObject>
#include <QPointer>
#include <QStringList>

#include <deque>
#include <functional>
#include <vector>

namespace spanfire::views {

struct ActionSpec {
    ActionId id = ActionId::None;
    /// "File", "Edit", "View", "Go", "Flame graph", "Compare", "Receiver", "Help" or a new one.
    /// "File/Export" is a submenu.
    QString menu;
    int group = 0; ///< A menu is sorted by group, with a line between groups.
    QString text;
    QStringList keys; ///< As QKeySequence reads them: "Shift+F".
    Icon icon = Icon::None;
    bool checkable = false;
    bool onToolbar = false;
    /// With a widget, the keys act only while the focus is in it. Several widgets may add the same
    /// id (`ZoomIn`): they share a menu entry, which goes to the one that had the focus last.
    QWidget* scope = nullptr;
};

/// Every command of the window. The menus, the palette and the list of keys are made from it, once
/// the views have been constructed.
class Actions : public QObject {
    Q_OBJECT
public:
    struct Entry {
        ActionSpec spec;
        QAction* action = nullptr;
        /// The one that had the focus last comes first.
        std::vector<std::pair<QPointer<QWidget>, std::function<void()>>> handlers;
    };

    Actions();

    QAction* add(const ActionSpec& spec, std::function<void()> handler);
    /// Null if there is none.
    QAction* find(ActionId id) const;
    void trigger(ActionId id) const;
    const std::deque<Entry>& all() const { return entries_; }

private:
    std::deque<Entry> entries_;
};

/// What a painted view does on the zoom and pan keys, which all such views share.
struct ZoomHandlers {
    std::function<void(double factor)> zoom; ///< Above 1 zooms in.
    std::function<void(double widths)> pan;  ///< Positive moves right.
    std::function<void()> fitSelected;
    std::function<void()> showAll;
};
void addZoomActions(Actions& actions, QWidget* scope, const ZoomHandlers& handlers);
/// Ctrl+C in this widget copies the text.
void addCopyAction(Actions& actions, QWidget* scope, std::function<QString()> text);

} // namespace spanfire::views
