#pragma once

#include "views/receiver/receiver_state.h"

#include <QToolButton>

namespace spanfire::views {

/// The receiver in one line of the status bar. A click opens its panel.
class ReceiverSummary : public QToolButton {
public:
    explicit ReceiverSummary(const ReceiverState& receiver);

    /// Its text is elided rather than widen the window.
    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

private:
    void refresh();

    const ReceiverState& receiver_;
};

} // namespace spanfire::views
