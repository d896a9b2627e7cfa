#pragma once

#include "views/receiver/receiver_state.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace spanfire::views {

/// Where the receiver listens, what to check, and buttons that copy a sender's setup. It heads the
/// receiver's panel, and is on the start page while listening.
class ReceiverOverview : public QWidget {
public:
    explicit ReceiverOverview(const ReceiverState& receiver);

private:
    void refresh();

    const ReceiverState& receiver_;
    QLabel* headline_;
    QLabel* addresses_;
    QLabel* check_;
    QLabel* warnings_;
    QPushButton* listen_;
};

} // namespace spanfire::views
