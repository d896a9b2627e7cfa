#include "views/selection/search_box.h"

#include "model/query/search/search.h"
#include "views/selection/search_popup.h"
#include "views/widgets/labels.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>

namespace spanfire::views {

void jumpTo(AppState& state, query::SpanRef target) {
    const auto& spans = state.data()->spans();
    const auto index = target.id == SpanId{} ? query::kNoSpan : spans.find(target.id, target.trace);
    if (!target.trace && target.id != SpanId{} && index == query::kNoSpan) {
        // Some systems show only the low half of a trace id.
        if (const TraceId half{.low = raw(target.id)}; !spans.trace(half).empty())
            target = {.trace = half};
    }
    // Filters of an earlier question could only hide what was asked for by id.
    query::Selection selection{.type = state.selection().type, .kind = state.selection().kind};
    if (index != query::kNoSpan)
        selection =
            query::withScope(*state.data(), selection, target, query::Scope::WithDescendants);
    else if (target.trace)
        selection.trace = target.trace;
    else
        selection.span = target.id;
    state.select(std::move(selection));
    if (spans.size() > 0)
        state.raise(ViewId::Timeline);
    state.raise(ViewId::Flame);
}

SearchBox::SearchBox(AppState& state, QWidget* parent)
    : QLineEdit(parent), state_(state), suggester_(state, nullptr),
      popup_(new SearchPopup(state, *this)) {
    setPlaceholderText("Search functions, spans, ids or key=value");
    setToolTip("Text or a regular expression finds functions and spans.\n"
               "key=value and Enter adds a filter; Tab completes keys and values.\n"
               "A trace id, span id or traceparent jumps there.");
    setAccessibleName("Search");
    setClearButtonEnabled(true);
    setAcceptDrops(false);
    setFixedWidth(22 * fontMetrics().height());
    addAction(icon(Icon::Search), LeadingPosition);
    addActions();
    connect(this, &QLineEdit::textEdited, this, &SearchBox::edited);
    connect(popup_, &SearchPopup::completed, this, &SearchBox::complete);
    connect(popup_, &SearchPopup::finished, this, &SearchBox::leave);
    connect(&state, &AppState::searchChanged, this, [this] {
        if (state_.search() == text().trimmed())
            return;
        setText(state_.search());
        stopSuggesting();
    });
}

void SearchBox::addActions() {
    const auto add = [&](const QString& text, const QStringList& keys,
                         std::function<void()> handler) {
        state_.actions().add({.menu = "Edit", .group = 1, .text = text, .keys = keys},
                             std::move(handler));
    };
    add("Search", {"Ctrl+F", "/"}, [this] {
        if (!hasFocus())
            cameFrom_ = QApplication::focusWidget();
        activateWindow();
        setFocus(Qt::ShortcutFocusReason);
        selectAll();
        suggest();
    });
    add("Next match", {"F3"}, [this] { emit state_.searchStepped(1); });
    add("Previous match", {"Shift+F3"}, [this] { emit state_.searchStepped(-1); });
    for (const auto& chip : kMatchChips)
        add(chip.text, {}, [this, &chip] { addMatchChip(state_, chip); });
    add("Go to the copied trace or span id", {"Ctrl+V"}, [this] {
        if (const auto id = query::parseSpanRef(QApplication::clipboard()->text().toStdString()))
            jumpTo(state_, *id);
        else
            state_.tell("The clipboard holds no trace id, span id or traceparent");
    });
}

void SearchBox::edited(const QString& text) {
    // Sixteen typed digits may be the start of a trace id, so a short id must be a known one.
    const auto id = query::parseSpanRef(text.toStdString());
    const auto& spans = state_.data()->spans();
    if (id && (id->trace || spans.find(id->id) != query::kNoSpan ||
               !spans.trace({.low = raw(id->id)}).empty()))
        return submit(1);
    state_.setSearch(text.trimmed());
    if (query::Search(text.toStdString()).isMatcher())
        state_.tell("Press Enter to filter");
    suggest();
}

void SearchBox::complete(const QString& text) {
    setText(text);
    edited(text);
}

void SearchBox::suggest() {
    if (text().trimmed().isEmpty())
        return stopSuggesting();
    popup_->setCurrentItem(nullptr);
    suggester_.start(
        [typed = text().trimmed().toStdString(),
         selection = state_.selection()](const query::Dataset& data, std::stop_token stop) {
            return query::suggest(data, selection, typed, stop);
        },
        [this](const Result<query::Suggestions>& found, const DatasetPtr&) {
            suggester_.cancel(); // New data must not move the rows under the pointer.
            if (found && hasFocus())
                popup_->offer(*found);
        });
}

void SearchBox::stopSuggesting() {
    suggester_.cancel();
    if (popup_)
        popup_->hide();
}

void SearchBox::submit(int direction) {
    const auto typed = text().trimmed();
    stopSuggesting();
    if (const auto id = query::parseSpanRef(typed.toStdString())) {
        leave();
        return jumpTo(state_, *id);
    }
    if (!query::Search(typed.toStdString()).isMatcher()) {
        emit state_.searchStepped(direction);
        return;
    }
    const auto matcher = query::parseMatcher(typed.toStdString());
    if (!matcher)
        return state_.notify(
            {.level = Notice::Level::Error, .text = qs(matcher.error().message), .id = "search"});
    leave();
    state_.filter(*matcher);
}

void SearchBox::leave() {
    clear();
    stopSuggesting();
    state_.setSearch({});
    state_.withdrawNotice("search");
    state_.tell({});
    if (cameFrom_)
        cameFrom_->setFocus();
    else
        clearFocus();
}

bool SearchBox::event(QEvent* event) {
    const auto is = [event](QEvent::Type type, Qt::Key key) {
        return event->type() == type && static_cast<QKeyEvent*>(event)->key() == key;
    };
    if (is(QEvent::KeyPress, Qt::Key_Tab) && !popup_->completion().isEmpty() &&
        popup_->completion() != text())
        complete(popup_->completion());
    else if (!is(QEvent::ShortcutOverride, Qt::Key_Escape))
        return QLineEdit::event(event);
    event->accept();
    return true;
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (!popup_->takeCurrent())
            submit(event->modifiers() & Qt::ShiftModifier ? -1 : 1);
        return;
    case Qt::Key_Escape:
        return leave();
    case Qt::Key_Down:
    case Qt::Key_Up:
        return popup_->isVisible() ? popup_->step(event->key() == Qt::Key_Down ? 1 : -1)
                                   : suggest();
    default:
        QLineEdit::keyPressEvent(event);
    }
}

void SearchBox::focusOutEvent(QFocusEvent* event) {
    stopSuggesting();
    QLineEdit::focusOutEvent(event);
}

} // namespace spanfire::views
