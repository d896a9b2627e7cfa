#pragma once

#include "gui/default_layout.h"
#include "views/state/app_state.h"

#include <QMainWindow>
#include <QTimer>

#include <set>

namespace spanfire::views {
class ContentOrReason;
}

namespace spanfire::gui {

/// The views of the dock table. A dock shows unless the user closed it, the data gives it nothing
/// to show, or another is maximised.
class DockArea : public QMainWindow {
public:
    explicit DockArea(views::AppState& state);
    ~DockArea() override;

    /// Opens the view and brings it to the front. Null if there is none by this name.
    QWidget* raiseView(const QString& name);
    void resetLayout();
    QVariantMap layoutState() const;
    void restoreLayout(const QVariantMap& saved);

protected:
    bool event(QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    static constexpr int kLayoutVersion = 1;

    struct Dock {
        const DockSpec* spec = nullptr;
        QDockWidget* widget = nullptr;
        QWidget* view = nullptr;
        views::ContentOrReason* panel = nullptr; ///< Null if the view is never blank as a whole.
    };

    // dock_area.cpp: which docks show, and which are in front.
    void addDock(const DockSpec& spec);
    void closeDock(const Dock& dock);
    /// The dock and those that are tabs with it, shown or not, in the order of the table.
    std::vector<const Dock*> tabsWith(const Dock& dock) const;
    /// Compare during a comparison, else the first of its tabs that shows.
    bool isUsuallyInFront(const Dock& dock) const;
    void showTabs(const std::vector<std::string>& tabs);
    void reportTabs();
    void applyDefaultSizes();
    void foldDocks();
    void dressDocks();

    // dock_commands.cpp: what the user does with a dock.
    void addCommands();
    const Dock& currentDock() const;
    const Dock* dockUnder(QObject* titleOrTabs, QPoint at) const;
    void showMenu(const Dock* dock, QPoint at);
    void toggleMaximised(const Dock& dock);
    void endMaximising();
    void toggleFloating(const Dock& dock);
    void joinItsPlace(const Dock& dock, const std::set<QString>& misplaced = {});

    views::AppState& state_;
    std::vector<Dock> docks_;
    DocksByPlace byPlace_;
    std::set<QString> closed_;
    std::set<QString> asked_;     ///< Raised by name, so shown even with nothing to show.
    std::set<QString> maximised_; ///< The tabs that fill the area; empty if none do.
    QByteArray beforeMaximising_;
    const Dock* lastFocused_ = nullptr;
    bool isDefaultLayout_ = true;
    bool hasProfiles_ = false;
    std::set<Place> blank_;
    QTimer dressing_;
};

} // namespace spanfire::gui
