#include "views/notes/notebook.h"

namespace spanfire::views {

void Notebook::change(const store::NoteChanges& changes) {
    changes_.add(changes);
    changes.applyTo(notes_);
    emit changed();
    emit edited();
}

void Notebook::showStored(std::vector<store::Note> notes, Storage storage) {
    changes_.applyTo(notes);
    if (notes == notes_ && storage == storage_)
        return;
    notes_ = std::move(notes);
    storage_ = std::move(storage);
    emit changed();
}

} // namespace spanfire::views
