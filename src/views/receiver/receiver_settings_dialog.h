#pragma once

#include "model/reception/settings.h"

#include <QDialog>

#include <functional>
#include <vector>

class QLabel;
class QLineEdit;

namespace spanfire::views {

/// A field for each of the receiver's flags. It closes only with settings that are valid, and
/// deletes itself then.
class ReceiverSettingsDialog : public QDialog {
public:
    using Chosen = std::function<void(const reception::Settings&)>;

    ReceiverSettingsDialog(const reception::Settings& settings, Chosen chosen, QWidget* parent);

    void accept() override;

private:
    QWidget* withFileButton(QLineEdit* field, const QString& title);
    void fill(const reception::Settings& settings);
    Result<reception::Settings> read() const;
    void showRemarks(bool withErrors);

    Chosen chosen_;
    std::vector<QLineEdit*> fields_; ///< Parallel to `reception::options()`.
    QLabel* remarks_;
};

} // namespace spanfire::views
