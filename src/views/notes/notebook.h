#pragma once

#include <QObject>

namespace spanfire::views {

/// The notes of the open workspace.
class Notebook : public QObject {
    Q_OBJECT
};

} // namespace spanfire::views
