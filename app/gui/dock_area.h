#pragma once

#include "gui/dock_table.h"
#include "views/state/app_state.h"

#include <QMainWindow>
#include <QTimer>

#include <set>

class QDockWidget;

namespace spanfire::gui {

/// The views of the dock table. A dock shows unless the user closed it or the data gives it
/// nothing to show.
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
    struct Dock {
        const DockSpec* spec = nullptr;
        QDockWidget* widget = nullptr;
    };

    void addDock(const DockSpec& spec);
    void closeDock(const QString& name);
    std::vector<QDockWidget*> docksAt(Place place) const;
    void applyDefaultSizes();
    void foldDocks();
    void dressDocks();

    views::AppState& state_;
    std::vector<Dock> docks_;
    std::set<QString> closed_;
    std::set<QString> asked_; ///< Raised by name, so shown even with nothing to show.
    bool hasDefaultSizes_ = true;
    bool hasProfiles_ = false;
    QTimer dressing_;
};

} // namespace spanfire::gui
