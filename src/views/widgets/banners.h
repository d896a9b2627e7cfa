#pragma once

#include "views/state/app_state.h"

#include <QWidget>

namespace spanfire::views {

/// The notices that are posted, newest last, until they are closed.
class Banners : public QWidget {
public:
    explicit Banners(AppState& state, QWidget* parent = nullptr);

private:
    void post(const Notice& notice);
    void withdraw(const QString& id);
    void dismiss(QWidget* banner);
};

} // namespace spanfire::views
