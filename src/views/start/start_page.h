#pragma once

#include "views/state/app_state.h"

#include <QScrollArea>

class QBoxLayout;
class QLabel;

namespace spanfire::views {

/// What the window shows while it has no data: the ways to get some.
class StartPage : public QScrollArea {
    Q_OBJECT
public:
    explicit StartPage(AppState& state, QWidget* parent = nullptr);

    void setRecent(const QStringList& paths);
    void setLoading(bool loading);
    /// Shown under the buttons, whenever its owner makes it visible.
    void setReceiverPanel(QWidget* panel);

signals:
    void openRequested(const QString& path);
    void connectRequested();
    void demoRequested(const spanfire::ingest::Demo* demo);

private:
    QBoxLayout* makeDemoLinks();

    QLabel* tagline_;
    QBoxLayout* panels_;
    QBoxLayout* recent_;
};

} // namespace spanfire::views
