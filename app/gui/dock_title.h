#pragma once

#include <QWidget>

#include <functional>

class QDockWidget;

namespace spanfire::gui {

/// A dock's title, which looks like a tab. Among real tabs it takes no room, and the time strip's
/// is a slim grip. A floating dock's has buttons that put it back and close it.
class DockTitle : public QWidget {
public:
    DockTitle(QDockWidget* dock, bool isStrip, const std::function<void()>& putBack);

    /// Follows the dock to where it is now.
    void dress(bool isTabbed);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    bool isGrip() const;
    int tabWidth() const;

    QDockWidget* dock_;
    QWidget* buttons_;
    bool isStrip_;
    bool isTabbed_ = false;
};

} // namespace spanfire::gui
