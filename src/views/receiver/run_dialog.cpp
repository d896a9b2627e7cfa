#include "views/receiver/run_dialog.h"

#include "views/widgets/labels.h"

#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>

namespace spanfire::views {
namespace {

constexpr int kMostOutputLines = 5000;
constexpr int kMostOutputColumns = 2000;

QPushButton* quietButton(const QString& text) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    return button;
}

} // namespace

RunDialog::RunDialog(const Request& last, QWidget* parent)
    : QDialog(parent), command_(new QLineEdit(last.command)), folder_(new QLineEdit(last.folder)),
      sampler_(new QComboBox), form_(makeForm()), output_(new QPlainTextEdit), state_(plainLabel()),
      setup_(makeSetupButton()), run_(new QPushButton("Run")), stop_(quietButton("Stop")) {
    setObjectName("runDialog");
    setWindowTitle("Run a program");
    output_->setReadOnly(true);
    output_->setAccessibleName("Output");
    output_->setPlaceholderText("The program's output shows here.");
    output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    output_->setMaximumBlockCount(kMostOutputLines);
    run_->setDefault(true);
    auto* close = quietButton("Close");
    close->setToolTip("The program keeps running");
    connect(run_, &QPushButton::clicked, this, &RunDialog::runRequested);
    connect(stop_, &QPushButton::clicked, this, &RunDialog::stopRequested);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(setup_);
    buttons->addStretch();
    for (auto* button : {run_, stop_, close})
        buttons->addWidget(button);
    auto* column = new QVBoxLayout(this);
    column->addWidget(plainLabel(
        "Records the program's traces and samples into a new workspace, which replaces what is "
        "open. Python, Node.js and Java need their agent set up once.",
        Tone::Muted));
    column->addWidget(form_);
    column->addWidget(output_, 1);
    column->addWidget(state_);
    column->addLayout(buttons);
    resize(fontMetrics().horizontalAdvance('0') * 90, fontMetrics().height() * 27);
    setRunning(false);
}

QWidget* RunDialog::makeForm() {
    command_->setObjectName("command");
    command_->setPlaceholderText("python app.py");
    folder_->setObjectName("folder");
    folder_->setAccessibleName("Folder");
    sampler_->addItem("From the runtime's profiler", QStringList());
    sampler_->addItem("From perf, for native code", QStringList{"--perf"});
    sampler_->addItem("None, only traces", QStringList{"--no-profiler"});
    auto* choose = quietButton("Choose…");
    connect(choose, &QPushButton::clicked, this, [this] {
        if (const auto path = QFileDialog::getExistingDirectory(this, "Folder", request().folder);
            !path.isEmpty())
            folder_->setText(path);
    });
    auto* folderRow = new QHBoxLayout;
    folderRow->addWidget(folder_);
    folderRow->addWidget(choose);

    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    form->setContentsMargins({});
    form->addRow("Command", command_);
    form->addRow("Folder", folderRow);
    form->addRow("Samples", sampler_);
    return page;
}

QPushButton* RunDialog::makeSetupButton() {
    auto* button = quietButton("Set up an agent");
    button->setToolTip("Download an OpenTelemetry agent and a profiler into Spanfire's own folder");
    auto* menu = new QMenu(button);
    using Runtime = std::pair<QString, QString>;
    for (const auto& runtime :
         {Runtime{"Python", "python"}, Runtime{"Node.js", "node"}, Runtime{"Java", "java"}})
        menu->addAction("Download and install for " + runtime.first, this,
                        [this, word = runtime.second] { emit setupRequested(word); });
    button->setMenu(menu);
    return button;
}

RunDialog::Request RunDialog::request() const {
    auto folder = folder_->text().trimmed();
    if (folder == "~" || folder.startsWith("~/"))
        folder.replace(0, 1, QDir::homePath());
    return {command_->text().trimmed(), folder, sampler_->currentData().toStringList()};
}

void RunDialog::setRunning(bool running) {
    form_->setEnabled(!running);
    setup_->setEnabled(!running);
    run_->setEnabled(!running);
    stop_->setEnabled(running);
    stop_->setText("Stop");
    (running ? static_cast<QWidget*>(output_) : command_)->setFocus();
}

void RunDialog::showRunning(const QString& state) {
    output_->clear();
    setRunning(true);
    setTone(state_, Tone::Normal);
    state_->setText(state);
}

void RunDialog::showStopping() {
    stop_->setText("Kill");
    state_->setText("Waiting for it to end. Kill ends it at once, and loses what it has not sent.");
}

void RunDialog::showEnded(const QString& state, bool failed) {
    setRunning(false);
    setTone(state_, failed ? Tone::Error : Tone::Normal);
    state_->setText(state);
}

void RunDialog::addOutput(const QString& text) {
    static const QRegularExpression kColours("\x1b\\[[0-9;?]*[A-Za-z]");
    auto* bar = output_->verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCursor end(output_->document());
    end.movePosition(QTextCursor::End);
    end.beginEditBlock();
    // A line is laid out again whenever it grows, so an endless one is broken up.
    const auto plain = QString(text).remove(kColours);
    for (qsizetype at = 0; at < plain.size(); at += kMostOutputColumns) {
        if (end.positionInBlock() > kMostOutputColumns)
            end.insertBlock();
        end.insertText(plain.mid(at, kMostOutputColumns));
    }
    end.endEditBlock();
    if (follows)
        bar->setValue(bar->maximum());
}

} // namespace spanfire::views
