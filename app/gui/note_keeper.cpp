#include "gui/note_keeper.h"

#include "views/notes/notebook.h"
#include "views/notes/whole_view.h"
#include "views/state/handover.h"
#include "views/widgets/labels.h"

namespace spanfire::gui {
namespace {

constexpr int kNoteSyncMs = 2000;
constexpr auto kNotesNotice = "notes";

} // namespace

NoteKeeper::NoteKeeper(views::AppState& state, SessionStore& store, QThreadPool& serial)
    : state_(state), store_(store), serial_(serial) {
    connect(&state.notebook(), &views::Notebook::edited, this, [this] {
        hasUnsaved_ = true;
        sync();
    });
    connect(&timer_, &QTimer::timeout, this, [this] {
        if (syncs_ == 0 && !file_.isEmpty())
            sync();
    });
    timer_.start(kNoteSyncMs);
}

store::NoteChanges NoteKeeper::takeChanges() {
    auto changes = state_.notebook().takeChanges();
    if (auto view = toArguments(views::currentView(state_)); writesView_ && view != writtenView_)
        changes.lastView = writtenView_ = std::move(view);
    return changes;
}

void NoteKeeper::sync() {
    ++syncs_;
    const auto write = [&store = store_, changes = takeChanges(), epoch = epoch_]() mutable {
        if (store.status().epoch != epoch) // Another workspace was opened meanwhile.
            changes.lastView.reset();
        return store.syncNotes(changes);
    };
    const auto written = [this](const NotesStatus& notes) {
        if (--syncs_ == 0)
            show(notes);
    };
    state_.workers().run(this, write, written, &serial_, [this] { --syncs_; });
}

void NoteKeeper::adopt(const SessionStatus& session, const NotesStatus& notes, bool isNew) {
    file_ = views::qs(session.path.filename().native());
    epoch_ = session.epoch;
    if (syncs_ == 0)
        show(notes);
    if (!isNew)
        return;
    state_.withdrawNotice("notes.deleted");
    writtenView_ = notes.lastView.value_or(store::ViewFlags{});
    // Of several workspaces that were opened together, one's view could hide the others' data.
    if (session.workspace && std::exchange(restoresView_, true) && !file_.isEmpty() &&
        !writtenView_.empty() && views::currentView(state_).showsEverything())
        restore(writtenView_);
    // A last view that was skipped, or that needs a later release, stays until there is another.
    if (const auto shown = views::currentView(state_);
        shown.showsEverything() && !writtenView_.empty())
        writtenView_ = toArguments(shown);
}

void NoteKeeper::restore(const store::ViewFlags& flags) {
    const auto view = answers::viewFromArguments(flags);
    if (!view)
        return state_.tell("The last view cannot be shown: " + views::qs(view.error().message));
    views::showView(state_, *view);
    if (!view->showsEverything())
        state_.tell("Reopened where it was left. Press Alt+Left to see all of the data.");
}

bool NoteKeeper::wouldLoseNotes(bool isBusy) {
    emit state_.notebook().closing();
    if (!isBusy) {
        views::waitFor(serial_);
        show(store_.syncNotes(takeChanges()));
    }
    return hasUnsaved_;
}

void NoteKeeper::show(const NotesStatus& notes) {
    hasUnsaved_ = notes.hasUnsaved;
    state_.notebook().showStored(notes.all, {file_, notes.needsMigration, notes.hasUnsaved});
    showFailure(notes);
}

void NoteKeeper::showFailure(const NotesStatus& notes) {
    const auto message = notes.failure ? notes.failure->message : std::string();
    if (std::exchange(failure_, message) == message)
        return;
    if (message.empty())
        return state_.withdrawNotice(kNotesNotice);
    views::Notice notice{.level = views::Notice::Level::Error,
                         .text = "The notes cannot be read. " + views::qs(message),
                         .id = kNotesNotice};
    if (notes.hasUnsaved) {
        notice.text = "Your notes are only in this window so far. " + views::qs(message);
        notice.choices = {
            {"Save a copy…", [this] { state_.actions().trigger(views::ActionId::FileSaveAs); }}};
    }
    state_.notify(notice);
}

} // namespace spanfire::gui
