#pragma once

#include "net/backends/connection.h"
#include "net/pull/request.h"
#include "views/state/app_state.h"

#include <QDialog>
#include <QThreadPool>

class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QPushButton;
class QSpinBox;

namespace spanfire::gui {

/// Edits and tries a connection, lists its services, and asks which of them to pull for what time.
class ConnectDialog : public QDialog {
public:
    /// The request is empty if the user only wants to paste trace ids.
    using Chosen = std::function<void(net::Connection, std::optional<net::PullRequest>)>;

    ConnectDialog(views::AppState& state, Chosen chosen, QWidget* parent);
    ~ConnectDialog() override;

private:
    QLayout* makeSettings();
    QLayout* makeSelection();
    void showConnection(const net::Connection& connection);
    Result<net::Connection> enteredConnection() const;
    Result<coverage::Interval> enteredRange() const;
    void listServices();
    void forgetServices();
    void choose();
    void showStatus(const QString& text, bool isError = false);

    views::AppState& state_;
    Chosen chosen_;
    std::vector<net::Connection> saved_;
    std::optional<net::Connection> tried_; ///< As the form has it, once its services are listed.
    QComboBox* name_;
    std::vector<QLineEdit*> settings_; ///< Parallel to `net::connectionOptions`.
    QLineEdit* from_;
    QLineEdit* to_;
    QSpinBox* limit_;
    QListWidget* services_;
    QLabel* status_;
    QPushButton* connect_;
    std::stop_source stop_;
    QThreadPool pool_;
};

} // namespace spanfire::gui
