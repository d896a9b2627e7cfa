#pragma once

#include "gui/note_keeper.h"
#include "gui/session_store.h"
#include "views/flame/first_flame.h"
#include "views/state/app_state.h"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

namespace spanfire::gui {

/// The window's workspace. It opens, imports and saves on a thread of its own, in the order asked,
/// and hands the state a new dataset whenever the workspace changes, whoever wrote to it.
class Session : public QObject {
    Q_OBJECT
public:
    using IngestReady = std::function<void(Result<std::shared_ptr<ingest::Ingest>>)>;

    explicit Session(views::AppState& state);
    ~Session() override;

    /// Adds the sources to what is open, without changing a saved workspace. A single workspace
    /// replaces what is open instead, and any source replaces the demo.
    void open(std::vector<std::string> sources, ingest::ImportOptions options = {});
    void openDemo(const ingest::Demo& demo);
    void close();
    /// Stops the imports that are under way or waiting. What they have committed stays.
    void cancel();
    void saveAs(const std::filesystem::path& path);

    NoteKeeper& notes() { return notes_; }
    /// Is asked before other content takes the place of what is open, and may refuse.
    void setMayDiscard(std::function<bool()> mayDiscard) { mayDiscard_ = std::move(mayDiscard); }

    /// For the receiver: makes the workspace a lasting file with us as its writer, and calls back
    /// on the UI thread. Let go of the ingest on `aboutToReplace`, with `offUiThread`.
    void ingestForReceiving(IngestReady ready);

    /// While paused, the state keeps its dataset whatever is written to the workspace.
    void setPaused(bool paused) { isPaused_ = paused; }
    bool isPaused() const { return isPaused_; }

    /// The file that the workspace is, or was last saved to; else empty.
    const std::filesystem::path& path() const { return status_.path; }
    /// Whether the session holds imported data that is in no workspace file.
    bool isUnsaved() const { return status_.unsaved; }
    /// The workspace's or the first source's name; empty if nothing is open.
    QString title() const;
    bool isDemo() const { return status_.demo != nullptr; }
    bool isBusy() const { return tasks_ > 0; }
    /// Inputs that could not be read so far.
    int failures() const { return failures_; }

signals:
    /// The path, the title or the busy state has changed.
    void changed();
    void aboutToReplace();
    void saved(const std::filesystem::path& path);
    /// `share` is negative where it is not known.
    void progressed(const QString& text, double share);
    /// A large workspace is being opened, and this can be shown until it is.
    void previewed(const spanfire::views::FirstFlame& flame);
    void opened(const std::vector<std::string>& sources,
                const spanfire::ingest::ImportReport& report);

private:
    template <class Task, class Done>
    void enqueue(const QString& text, Task task, Done done);
    void adopt(SessionStatus status, const Result<views::DatasetPtr>& data,
               const NotesStatus& notes);
    ingest::ImportOptions watched(ingest::ImportOptions options);
    void report(const std::vector<std::string>& sources, const ingest::ImportReport& imported);
    void previewIfLarge(store::Workspace& workspace, const std::stop_token& stop);
    void poll();
    void showLowDisk(const std::string& warning);
    void showWriteFailure();
    void showUnreadable(const Error& error);

    views::AppState& state_;
    SessionStore store_; ///< Used on `serial_` only.
    SessionStatus status_;
    std::stop_source stop_;
    int tasks_ = 0;
    int failures_ = 0;
    int skippedPolls_ = 0;
    bool isPaused_ = false;
    bool isLowOnDisk_ = false;
    std::string pollError_;
    std::string writeError_;
    QTimer pollTimer_;
    QThreadPool poller_;
    QThreadPool serial_;
    std::function<bool()> mayDiscard_ = [] { return true; };
    NoteKeeper notes_{state_, store_, serial_};
};

} // namespace spanfire::gui
