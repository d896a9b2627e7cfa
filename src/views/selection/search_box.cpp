#include "views/selection/search_box.h"

#include "views/widgets/labels.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QRegularExpression>

namespace spanfire::views {
namespace {

/// Function names hold these signs too: `operator==`, `vector<int>::at`, `Map.<init>`.
bool looksLikeMatcher(const QString& text) {
    static const QRegularExpression matcher(
        R"(^(?!operator\W)[\w.\-/ ]+(=|!=|!~|[<>]\s*-?\d[^<>]*$))");
    return matcher.match(text.trimmed()).hasMatch();
}

} // namespace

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

SearchBox::SearchBox(AppState& state, QWidget* parent) : QLineEdit(parent), state_(state) {
    setPlaceholderText("Function, trace or span id, or key=value");
    setAccessibleName("Search");
    setClearButtonEnabled(true);
    setAcceptDrops(false);
    setMaximumWidth(26 * fontMetrics().height());
    setMinimumWidth(8 * fontMetrics().height());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    addAction(icon(Icon::Search), LeadingPosition);

    const auto add = [&](ActionId id, const QString& text, const QStringList& keys,
                         std::function<void()> handler) {
        state.actions().add({.id = id, .menu = "Edit", .group = 1, .text = text, .keys = keys},
                            std::move(handler));
    };
    add(ActionId::None, "Search", {"Ctrl+F", "/"}, [this] {
        if (!hasFocus())
            cameFrom_ = QApplication::focusWidget();
        setFocus(Qt::ShortcutFocusReason);
        selectAll();
    });
    add(ActionId::None, "Next match", {"F3"}, [this] { emit state_.searchStepped(1); });
    add(ActionId::None, "Previous match", {"Shift+F3"}, [this] { emit state_.searchStepped(-1); });
    add(ActionId::None, "Go to copied id", {"Ctrl+V"}, [this] {
        if (const auto id = query::parseSpanRef(QApplication::clipboard()->text().toStdString()))
            jumpTo(state_, *id);
        else
            state_.tell("The clipboard holds no trace id, span id or traceparent");
    });
    connect(this, &QLineEdit::textEdited, this, &SearchBox::edited);
    connect(&state, &AppState::searchChanged, this, [this] {
        if (state_.search() != text().trimmed() && !looksLikeMatcher(text()))
            setText(state_.search());
    });
}

void SearchBox::edited(const QString& text) {
    // Sixteen typed digits may be the start of a trace id, so a span id must be a known one.
    const auto id = query::parseSpanRef(text.toStdString());
    if (id && (id->trace || state_.data()->spans().find(id->id) != query::kNoSpan))
        return submit(1);
    state_.setSearch(looksLikeMatcher(text) ? QString() : text.trimmed());
    if (looksLikeMatcher(text))
        state_.tell("Press Enter to filter");
}

void SearchBox::submit(int direction) {
    const auto typed = text().trimmed();
    if (const auto id = query::parseSpanRef(typed.toStdString())) {
        leave();
        return jumpTo(state_, *id);
    }
    if (!looksLikeMatcher(typed)) {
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
    state_.setSearch({});
    state_.withdrawNotice("search");
    state_.tell({});
    if (cameFrom_)
        cameFrom_->setFocus();
    else
        clearFocus();
}

bool SearchBox::event(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride ||
        static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
        return QLineEdit::event(event);
    event->accept();
    return true;
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        submit(event->modifiers() & Qt::ShiftModifier ? -1 : 1);
    else if (event->key() == Qt::Key_Escape)
        leave();
    else
        QLineEdit::keyPressEvent(event);
}

} // namespace spanfire::views
