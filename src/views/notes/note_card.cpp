#include "views/notes/note_card.h"

#include "views/notes/notebook.h"
#include "views/notes/whole_view.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QKeyEvent>
#include <QPushButton>

namespace spanfire::views {

NoteCard::NoteCard(AppState& state, store::Note note, const std::function<void()>& edit)
    : state_(state), note_(std::move(note)), view_(new ElidedLabel(Tone::Muted)) {
    setProperty("look", "card");
    setAccessibleName(oneLine(qs(note_.text)));
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_Hover);
    auto* written = new ElidedLabel(Tone::Muted);
    written->setText(
        QDateTime::fromSecsSinceEpoch(note_.writtenNs / kSecondNs).toString("yyyy-MM-dd HH:mm"));
    auto* footer = new QHBoxLayout;
    footer->setSpacing(0);
    footer->addWidget(written, 1);
    const std::pair<const char*, std::function<void()>> links[] = {
        {"Show", [this] { open(); }}, {"Edit", edit}, {"Delete", [this] { remove(); }}};
    for (const auto& [text, clicked] : links) {
        auto* link = new QPushButton(text);
        link->setProperty("look", "link");
        link->setFocusPolicy(Qt::TabFocus);
        connect(link, &QPushButton::clicked, this, clicked);
        footer->addWidget(link);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 4, 4, 2);
    column->setSpacing(2);
    auto* words = plainLabel(qs(note_.text));
    words->setMinimumWidth(1); // A long word must not widen the list.
    column->addWidget(words);
    column->addWidget(view_);
    column->addLayout(footer);
    connect(&state, &AppState::dataChanged, this, &NoteCard::describe); // It names a span.
    describe();
}

void NoteCard::describe() {
    const auto view = answers::viewFromArguments(note_.view);
    view_->setText(view ? oneLine(describeView(*state_.data(), *view))
                        : "Its view cannot be shown: " + qs(view.error().message));
}

void NoteCard::open() {
    if (auto view = answers::viewFromArguments(note_.view)) {
        view->tabs.emplace_back("notes"); // So that the next note is one click away.
        showView(state_, *view);
    }
}

void NoteCard::remove() {
    state_.notify({.text = "Deleted the note “" + oneLine(qs(note_.text)).left(60) + "”.",
                   .choices = {{"Undo", [&notebook = state_.notebook(),
                                         note = note_] { notebook.write(note); }}},
                   .id = "notes.deleted"});
    state_.notebook().remove(note_.id);
}

void NoteCard::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && rect().contains(event->position().toPoint()))
        open();
}

void NoteCard::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        open();
    else
        QFrame::keyPressEvent(event);
}

} // namespace spanfire::views
