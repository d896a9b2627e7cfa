#include "views/notes/notes_view.h"

#include "views/notes/note_card.h"
#include "views/notes/notebook.h"
#include "views/notes/whole_view.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

#include <ranges>

namespace spanfire::views {

NotesView::NotesView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), editor_(new QPlainTextEdit), write_(new QAction(this)),
      storage_(plainLabel()), cards_(new QScrollArea), panel_(new ContentOrReason(cards_)) {
    editor_->setAccessibleName("Note");
    editor_->setProperty("look", "field");
    editor_->setPlaceholderText("What did you find here?");
    editor_->setTabChangesFocus(true);
    editor_->setFixedHeight(2 * fontMetrics().height() + 12);
    editor_->installEventFilter(this);
    setFocusProxy(editor_);
    storage_->setMinimumWidth(1);
    cards_->setWidgetResizable(true);
    cards_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    cards_->setMinimumHeight(1);

    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(6, 0, 6, 2);
    column->setSpacing(4);
    column->addWidget(editor_);
    column->addWidget(storage_);
    column->addWidget(panel_, 1);
    buildHeader(body);

    state.actions().add(
        {.id = ActionId::NoteAdd, .menu = "Edit", .group = 2, .text = "Add a note", .keys = {"N"}},
        [this] {
            state_.raise(ViewId::Notes);
            window()->activateWindow();
            editor_->setFocus(Qt::ShortcutFocusReason);
        });
    connect(write_, &QAction::triggered, this, &NotesView::write);
    connect(editor_, &QPlainTextEdit::textChanged, this, &NotesView::showStorage);
    connect(&state.notebook(), &Notebook::closing, this, &NotesView::write);
    connect(&state.notebook(), &Notebook::changed, this, &NotesView::showNotes);
    showNotes();
}

void NotesView::buildHeader(QWidget* body) {
    auto* report = new QAction("Copy report", this);
    report->setToolTip("Copy the findings and the notes as Markdown");
    connect(report, &QAction::triggered, this,
            [this] { state_.actions().trigger(ActionId::EditCopyReport); });
    write_->setToolTip(
        "Keep these words with the selection, comparison, function and tabs (Enter). "
        "Shift+Enter starts a new line.");
    auto* header = layOutView(this, body);
    header->addWidget(toolButton(write_, "Add note"));
    header->addStretch();
    header->addWidget(toolButton(report, "Copy report"));
}

void NotesView::showNotes() {
    const auto& notes = state_.notebook().notes();
    showStorage();
    if (notes.empty())
        panel_->showReason(
            "A note keeps your words with the view, so that a click brings it back.");
    else
        panel_->showContent();
    if (std::exchange(shown_, notes) == notes)
        return;
    auto* list = new QFrame;
    list->setProperty("look", "surface");
    auto* column = new QVBoxLayout(list);
    column->setContentsMargins({});
    column->setSpacing(4);
    for (const auto& note : std::views::reverse(notes))
        column->addWidget(new NoteCard(state_, note, [this, note] { edit(note); }));
    column->addStretch();
    // One of the old cards may be handling the click that led here.
    if (auto* old = cards_->takeWidget()) {
        old->setParent(this);
        old->deleteLater();
    }
    cards_->setWidget(list);
}

void NotesView::showStorage() {
    const auto& storage = state_.notebook().storage();
    const bool hasDraft = !editor_->toPlainText().trimmed().isEmpty();
    write_->setEnabled(hasDraft);
    write_->setIconText(editing_ ? "Save note" : "Add note");
    QString text;
    if (storage.hasUnsaved)
        text = storage.file.isEmpty() ? "Not saved yet. Use File > Save."
                                      : "Not saved in " + storage.file + " yet.";
    else if (storage.needsMigration)
        text = "A note upgrades " + storage.file +
               ", so that earlier releases of Spanfire cannot "
               "open it. File > Save as upgrades a copy instead.";
    storage_->setText(text);
    storage_->setHidden(text.isEmpty());
    setTone(storage_, storage.hasUnsaved ? Tone::Warning : Tone::Muted);
}

void NotesView::edit(std::optional<store::Note> note) {
    if (note)
        write(); // What was being typed is not thrown away.
    editing_ = std::move(note);
    editor_->setPlainText(editing_ ? qs(editing_->text) : QString());
    editor_->moveCursor(QTextCursor::End);
    if (editing_)
        editor_->setFocus();
    showStorage();
}

void NotesView::write() {
    auto text = editor_->toPlainText().trimmed().toStdString();
    auto view = currentView(state_);
    std::erase(view.tabs, "notes");
    auto note = editing_.value_or(store::newNote({}, toArguments(view)));
    edit(std::nullopt);
    if (text.empty())
        return;
    note.text = std::move(text);
    state_.notebook().write(note);
}

bool NotesView::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    const bool writes = (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) &&
                        !(key->modifiers() & Qt::ShiftModifier);
    if (!writes && key->key() != Qt::Key_Escape)
        return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (writes)
        write();
    else if (editing_)
        edit(std::nullopt);
    editor_->clearFocus();
    return true;
}

} // namespace spanfire::views
