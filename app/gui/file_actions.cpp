#include "gui/features.h"

#include "gui/main_window.h"
#include "gui/url_dialog.h"
#include "model/base/text.h"
#include "views/compare/start_comparison.h"
#include "views/notes/notebook.h"
#include "views/start/start_page.h"
#include "views/widgets/labels.h"

#include <QEvent>
#include <QFileDialog>
#include <QFileInfo>
#include <QMessageBox>
#include <QSettings>

#include <algorithm>

namespace spanfire::gui {
namespace {

using views::Icon;
using views::qs;

constexpr int kMostRecent = 6;

class FileActions : public QObject {
public:
    explicit FileActions(MainWindow& window)
        : QObject(&window), window_(window), session_(window.session()), urls_(window) {
        addActions();
        session_.setMayDiscard([this] { return mayDiscard(); });
        connect(&session_, &Session::changed, this, [this] {
            enableActions();
            showTitle();
            noteRecent(session_.path());
        });
        connect(&window.state().notebook(), &views::Notebook::changed, this,
                &FileActions::showTitle);
        connect(&session_, &Session::saved, this, &FileActions::noteRecent);
        connect(&session_, &Session::opened, this, &FileActions::offerComparison);
        connect(&window.startPage(), &views::StartPage::openRequested, this,
                [this](const QString& path) { session_.open({path.toStdString()}); });
        connect(&window.startPage(), &views::StartPage::demoRequested, this,
                [this](const ingest::Demo* demo) { session_.openDemo(*demo); });
        if (window.remembers())
            recent_ = QSettings().value("recent").toStringList();
        recent_.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
        showRecent();
        enableActions();
        showTitle();
        window.installEventFilter(this);
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::Close || mayDiscard())
            return false;
        event->ignore();
        return true;
    }

private:
    QAction* add(views::ActionId id, int group, const QString& text, const QStringList& keys,
                 std::function<void()> handler, Icon icon = Icon::None) {
        return window_.state().actions().add(
            {.id = id, .menu = "File", .group = group, .text = text, .keys = keys, .icon = icon},
            std::move(handler));
    }

    void addActions() {
        add(
            views::ActionId::FileOpen, -2, "Open…", {"Ctrl+O"},
            [this] { askToOpen(QFileDialog::ExistingFiles); }, Icon::Open)
            ->setIconText("Open");
        add(views::ActionId::None, -2, "Open folder…", {"Ctrl+Shift+O"},
            [this] { askToOpen(QFileDialog::Directory); });
        add(views::ActionId::None, -2, "Open URL…", {}, [this] { urls_.ask(); });
        add(views::ActionId::None, -2, "Fetch the last URL again", {"F5"},
            [this] { urls_.fetchAgain(); });
        for (int at = 0; at < kMostRecent; ++at)
            recentActions_.push_back(window_.state().actions().add(
                {.menu = "File/Recent workspaces", .group = -2},
                [this, at] { session_.open({recent_[at].toStdString()}); }));
        for (const auto& demo : ingest::kDemos)
            window_.state().actions().add(
                {.id = &demo == ingest::kDemos ? views::ActionId::FileDemo : views::ActionId::None,
                 .menu = "File/Open a demo",
                 .group = -2,
                 .text = "Demo: " + qs(demo.title)},
                [this, &demo] { session_.openDemo(demo); });
        needingData_ = {
            add(
                views::ActionId::FileSave, -1, "Save", {"Ctrl+S"}, [this] { save(); }, Icon::Save),
            add(views::ActionId::FileSaveAs, -1, "Save as…", {"Ctrl+Shift+S"},
                [this] { askToSave(); }),
            add(views::ActionId::None, 8, "Save window as PNG…", {},
                [this] { askToSavePicture(); }),
            add(views::ActionId::FileClose, 9, "Close workspace", {"Ctrl+Shift+W"},
                [this] { session_.close(); })};
        add(views::ActionId::None, 9, "Quit", {"Ctrl+Q"}, [this] { window_.close(); });
    }

    /// Files can be opened again, but what came through a pipe or from a URL cannot.
    bool hasFleetingData() const {
        const auto isFleeting = [](const std::string& source) {
            return source == "-" || source.starts_with("/dev/") ||
                   source.find("://") != source.npos;
        };
        return session_.isUnsaved() && std::ranges::any_of(window_.state().sources(), isFleeting);
    }

    void showTitle() {
        const bool isChanged = hasFleetingData() ||
                               window_.state().notebook().storage().hasUnsaved ||
                               (session_.isUnsaved() && !session_.path().empty());
        const auto title = session_.title();
        window_.setWindowTitle(title.isEmpty()
                                   ? "Spanfire"
                                   : title + (isChanged ? " (not saved)" : "") + " - Spanfire");
    }

    bool mayDiscard() {
        const bool losesNotes = session_.notes().wouldLoseNotes(session_.isBusy());
        const bool losesData = hasFleetingData();
        if (!losesNotes && !losesData)
            return true;
        const auto answer = QMessageBox::question(
            &window_, "Save the workspace?",
            losesNotes ? "Your notes are not saved, and will be lost. Save the workspace first?"
                       : "What was read from a URL or a pipe is not saved, and will be lost. Save "
                         "it as a workspace first?",
            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
        if (answer == QMessageBox::Save && losesNotes)
            askToSave(); // Its own file, if it has one, did not take them.
        else if (answer == QMessageBox::Save)
            save();
        return answer == QMessageBox::Discard;
    }

    void enableActions() {
        for (auto* action : needingData_)
            action->setEnabled(!session_.title().isEmpty());
    }

    QFileDialog* dialog(const QString& title, std::function<void(const QStringList&)> chosen) {
        auto* made = new QFileDialog(&window_, title, folder_);
        made->setAttribute(Qt::WA_DeleteOnClose);
        connect(made, &QDialog::accepted, this, [this, made, chosen = std::move(chosen)] {
            folder_ = made->directory().absolutePath();
            chosen(made->selectedFiles());
        });
        return made;
    }

    void askToOpen(QFileDialog::FileMode mode) {
        auto* ask =
            dialog("Open profiles, traces or a workspace", [this](const QStringList& paths) {
                std::vector<std::string> sources;
                for (const auto& path : paths)
                    sources.push_back(path.toStdString());
                session_.open(std::move(sources));
            });
        ask->setFileMode(mode);
        ask->open();
    }

    void askForTarget(const QString& title, const QString& suffix,
                      const std::function<void(const QString&)>& chosen) {
        auto* ask = dialog(title, [chosen](const QStringList& paths) { chosen(paths.value(0)); });
        ask->setAcceptMode(QFileDialog::AcceptSave);
        ask->setNameFilter("*." + suffix);
        ask->setDefaultSuffix(suffix);
        ask->selectFile(QFileInfo(session_.title()).completeBaseName() + "." + suffix);
        ask->open();
    }

    void save() {
        if (session_.path().empty())
            askToSave();
        else
            session_.saveAs(session_.path());
    }

    void askToSave() {
        askForTarget("Save workspace", "spanfire",
                     [this](const QString& path) { session_.saveAs(path.toStdString()); });
    }

    void askToSavePicture() {
        askForTarget("Save window as PNG", "png", [this](const QString& path) {
            if (window_.centralWidget()->grab().save(path, "PNG"))
                window_.state().tell("Saved " + path);
            else
                window_.state().notify({.level = views::Notice::Level::Error,
                                        .text = path + ": the picture cannot be written there"});
        });
    }

    void noteRecent(const std::filesystem::path& path) {
        const auto absolute = QFileInfo(qs(path.native())).absoluteFilePath();
        if (path.empty() || recent_.value(0) == absolute)
            return;
        recent_.removeAll(absolute);
        recent_.prepend(absolute);
        recent_ = recent_.mid(0, kMostRecent);
        if (window_.remembers())
            QSettings().setValue("recent", recent_);
        showRecent();
    }

    void showRecent() {
        for (int at = 0; at < kMostRecent; ++at) {
            const bool used = at < recent_.size();
            recentActions_[at]->setText(views::plainButtonText(recent_.value(at, "None yet")));
            recentActions_[at]->setVisible(used || at == 0);
            recentActions_[at]->setEnabled(used);
        }
        window_.startPage().setRecent(recent_);
    }

    /// For two profiles that were opened together, or for a URL that was fetched again.
    void offerComparison(std::vector<std::string> sources, const ingest::ImportReport& report) {
        auto& state = window_.state();
        state.withdrawNotice("compare.files");
        // Files with spans are mostly parts of one recording, but a workspace is a whole one.
        const bool areParts =
            report.added.spans > 0 && !std::ranges::all_of(sources, store::Workspace::isWorkspace);
        if (state.comparison() || std::ssize(sources) != report.files || areParts ||
            report.added.profiles + report.repeated.profiles < report.files ||
            !report.errors.empty())
            return;
        if (sources.size() == 1)
            if (auto earlier = previousFetch(sources[0]))
                sources.insert(sources.begin(), *std::move(earlier));
        if (sources.size() != 2)
            return;
        const auto sides = views::fileSides(sources[0], sources[1]);
        state.notify({.text = QString("%1 and %2 are shown together.")
                                  .arg(qs(sides.baseLabel), qs(sides.nextLabel)),
                      .choices = {{"Compare them", [&state, sides] { state.compare(sides); }}},
                      .id = "compare.files"});
    }

    MainWindow& window_;
    Session& session_;
    UrlDialog urls_;
    QStringList recent_;
    QString folder_;
    std::vector<QAction*> recentActions_;
    std::vector<QAction*> needingData_;
};

} // namespace

void installFileActions(MainWindow& window) {
    new FileActions(window);
}

} // namespace spanfire::gui
