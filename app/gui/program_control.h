#pragma once

#include <QProcess>
#include <QStringDecoder>
#include <QTimer>

#include <filesystem>

class QToolButton;

namespace spanfire::views {
class RunDialog;
}

namespace spanfire::gui {

class MainWindow;

/// Runs `spanfire run` or `spanfire setup` as a child process, shows its output, and opens the
/// recording as soon as that holds data. It is a child of the window.
class ProgramControl : public QObject {
    Q_OBJECT
public:
    explicit ProgramControl(MainWindow& window);
    /// Ends the program as *Stop* does, and kills it if that takes long.
    ~ProgramControl() override;

    static ProgramControl& of(MainWindow& window);

    /// The program that has the commands; by default this one.
    void setSpanfire(std::filesystem::path path) { spanfire_ = std::move(path); }
    bool isRecording() const { return !workspace_.empty(); }

signals:
    void recordingChanged();

private:
    void showDialog();
    void run();
    void setUp(const QString& runtime);
    void start(const QStringList& arguments, const QString& name);
    void stop();
    void kill();
    void takeOutput();
    void openOnceFilled();
    void finish(const QString& outcome, bool failed);

    MainWindow& window_;
    std::filesystem::path spanfire_;
    views::RunDialog* dialog_;
    QToolButton* indicator_;
    QProcess process_;
    QStringDecoder decoder_{QStringDecoder::Utf8};
    QTimer timer_;
    std::filesystem::path workspace_; ///< That the running program writes to.
    std::filesystem::path opened_;
    QString name_; ///< Of the command, short enough for the status bar.
    bool isStopping_ = false;
};

} // namespace spanfire::gui
