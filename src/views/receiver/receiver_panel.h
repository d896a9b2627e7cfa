#pragma once

#include "views/receiver/receiver_state.h"

#include <QDialog>

class QLabel;
class QTabWidget;

namespace spanfire::views {

class TableView;

/// What arrived for each signal, the latest requests and refusals, link coverage by service, and
/// how forwarding goes. It stays open beside the window.
class ReceiverPanel : public QDialog {
public:
    ReceiverPanel(const ReceiverState& receiver, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showReason();

    const ReceiverState& receiver_;
    TableView* arrivals_;
    TableView* requests_;
    TableView* refusals_;
    TableView* services_;
    TableView* forwarding_;
    QTabWidget* tabs_;
    QLabel* reason_;
    std::optional<reception::Exchange> picked_; ///< A refusal; else the latest one is explained.
};

} // namespace spanfire::views
