#pragma once

#include <QDialog>
#include <QStringList>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace spanfire::views {

/// Asks for a program to record, and shows its output. It stays open beside the window, and closing
/// it leaves the program running.
class RunDialog : public QDialog {
    Q_OBJECT
public:
    struct Request {
        QString command;
        QString folder;
        QStringList flags; ///< Of `spanfire run`.
    };

    RunDialog(const Request& last, QWidget* parent);

    Request request() const;

    void showRunning(const QString& state);
    void showStopping();
    void showEnded(const QString& state, bool failed);
    /// Plain text, which may end in the middle of a line.
    void addOutput(const QString& text);

signals:
    void runRequested();
    void stopRequested();
    /// `runtime` is a word that `spanfire setup` takes.
    void setupRequested(const QString& runtime);

private:
    QWidget* makeForm();
    QPushButton* makeSetupButton();
    void setRunning(bool running);

    QLineEdit* command_;
    QLineEdit* folder_;
    QComboBox* sampler_;
    QWidget* form_;
    QPlainTextEdit* output_;
    QLabel* state_;
    QPushButton* setup_;
    QPushButton* run_;
    QPushButton* stop_;
};

} // namespace spanfire::views
