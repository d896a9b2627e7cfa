#pragma once

#include "model/reception/settings.h"

#include <QDialog>

#include <functional>

class QLabel;
class QLineEdit;

namespace spanfire::views {

/// Asks for a Go server, and gives the settings with that server among those to scrape. It deletes
/// itself when it closes.
class ScrapeDialog : public QDialog {
public:
    using Chosen = std::function<void(const reception::Settings&)>;

    ScrapeDialog(reception::Settings settings, Chosen chosen, QWidget* parent);

    void accept() override;

private:
    Result<reception::Settings> read() const;

    reception::Settings settings_;
    Chosen chosen_;
    QLineEdit* address_;
    QLineEdit* service_;
    QLineEdit* interval_;
    QLabel* error_;
};

} // namespace spanfire::views
