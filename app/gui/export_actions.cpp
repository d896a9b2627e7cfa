#include "gui/features.h"
#include "gui/main_window.h"
#include "model/exports/exports.h"
#include "views/state/query_runner.h"
#include "views/widgets/labels.h"

#include <QFileDialog>
#include <QFileInfo>

namespace spanfire::gui {
namespace {

using views::qs;

constexpr auto kExportNotice = "export";

/// File > Export: an entry for each format, which writes the current selection on a worker.
class ExportActions : public QObject {
public:
    explicit ExportActions(MainWindow& window)
        : QObject(&window), window_(window), state_(window.state()),
          writing_(state_, nullptr, views::QueryRunner::Dim::No) {
        for (const auto& format : exports::formats()) {
            auto* action = state_.actions().add(
                {.menu = "File/Export selection", .group = 8, .text = qs(format.title) + "…"},
                [this, &format] { askForFile(format); });
            action->setEnabled(false);
            connect(&window.session(), &Session::changed, action,
                    [this, action] { action->setEnabled(!window_.session().title().isEmpty()); });
        }
    }

private:
    void askForFile(const exports::Format& format) {
        auto* ask = new QFileDialog(&window_, "Export " + qs(format.title), folder_);
        ask->setAttribute(Qt::WA_DeleteOnClose);
        ask->setAcceptMode(QFileDialog::AcceptSave);
        ask->setDefaultSuffix(qs(format.extension));
        ask->selectFile("selection" + qs(format.extension));
        connect(ask, &QDialog::accepted, this, [this, ask, &format] {
            folder_ = ask->directory().absolutePath();
            write(format, ask->selectedFiles().value(0));
        });
        ask->open();
    }

    void write(const exports::Format& format, const QString& path) {
        state_.notify({.text = "Writing " + path,
                       .choices = {{"Cancel", [this] { writing_.cancel(); }}},
                       .id = kExportNotice});
        writing_.start(
            [&format, file = path.toStdString(), selection = state_.selection(),
             shape = state_.flameShape()](const query::Dataset& data, std::stop_token stop) {
                return exports::exportToFile(format, {data, selection, stop, shape}, file);
            },
            [this, path](const Result<std::vector<std::string>>& notes, const views::DatasetPtr&) {
                writing_.cancel(); // Otherwise new data would write the file again.
                report(path, notes);
            });
    }

    void report(const QString& path, const Result<std::vector<std::string>>& notes) {
        state_.withdrawNotice(kExportNotice);
        if (!notes)
            return state_.notify({.level = views::Notice::Level::Error,
                                  .text = "Not exported: " + qs(notes.error().message),
                                  .id = kExportNotice});
        auto text = "Exported " + QFileInfo(path).fileName();
        for (const auto& note : *notes)
            text += "; " + qs(note);
        if (notes->empty())
            state_.tell(text);
        else
            state_.notify({.text = text, .id = kExportNotice});
    }

    MainWindow& window_;
    views::AppState& state_;
    views::QueryRunner writing_;
    QString folder_;
};

} // namespace

void installExportActions(MainWindow& window) {
    new ExportActions(window);
}

} // namespace spanfire::gui
