#include "views/state/actions.h"

#include "views/widgets/labels.h"

#include <QApplication>
#include <QClipboard>
#include <QWidget>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr double kZoomStep = 1.5;
constexpr double kPanStep = 0.15;

ActionId idOf(const Actions::Entry& entry) {
    return entry.spec.id;
}

void putFocusedFirst(Actions::Entry& entry, const QWidget* focus) {
    const auto found = std::ranges::find_if(entry.handlers, [&](const auto& handler) {
        return handler.first && handler.first->isAncestorOf(focus);
    });
    if (found != entry.handlers.end())
        std::rotate(entry.handlers.begin(), found, found + 1);
}

void runFirstHandler(const Actions::Entry& entry) {
    for (const auto& [scope, handler] : entry.handlers)
        if (!entry.spec.scope || scope) {
            if (handler) // A copy: if it moves the focus, the handlers change places.
                std::invoke(std::function(handler));
            return;
        }
}

} // namespace

Actions::Actions() {
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* focus) {
        for (auto& entry : entries_)
            putFocusedFirst(entry, focus);
    });
}

QAction* Actions::add(const ActionSpec& spec, std::function<void()> handler) {
    const auto known =
        spec.id == ActionId::None ? entries_.end() : std::ranges::find(entries_, spec.id, idOf);
    auto& entry = known != entries_.end() ? *known : entries_.emplace_back(Entry{spec});
    if (!entry.action) {
        auto* action = entry.action = new QAction(icon(spec.icon), spec.text, this);

        action->setCheckable(spec.checkable);
        action->setIconVisibleInMenu(false);
        action->setShortcutVisibleInContextMenu(true);
        action->setShortcutContext(spec.scope ? Qt::WidgetWithChildrenShortcut
                                              : Qt::WindowShortcut);
        QList<QKeySequence> keys;
        for (const auto& key : spec.keys)
            keys.append(QKeySequence(key));
        action->setShortcuts(keys);
        if (!keys.isEmpty())
            action->setToolTip(
                QString("%1 (%2)").arg(spec.text, keys[0].toString(QKeySequence::NativeText)));
        connect(action, &QAction::triggered, this, [&entry] { runFirstHandler(entry); });
    }
    entry.handlers.emplace_back(spec.scope, std::move(handler));
    if (spec.scope)
        spec.scope->addAction(entry.action);
    return entry.action;
}

QAction* Actions::find(ActionId id) const {
    const auto found = std::ranges::find(entries_, id, idOf);
    return found == entries_.end() ? nullptr : found->action;
}

void Actions::trigger(ActionId id) const {
    if (auto* action = find(id))
        action->trigger();
}

void addZoomActions(Actions& actions, QWidget* scope, const ZoomHandlers& handlers) {
    const auto add = [&](ActionId id, const QString& text, const QStringList& keys,
                         std::function<void()> handler) {
        actions.add(
            {.id = id, .menu = "View", .group = 1, .text = text, .keys = keys, .scope = scope},
            std::move(handler));
    };
    add(ActionId::ZoomIn, "Zoom in", {"W", "+", "="}, [zoom = handlers.zoom] { zoom(kZoomStep); });
    add(ActionId::ZoomOut, "Zoom out", {"S", "-"}, [zoom = handlers.zoom] { zoom(1 / kZoomStep); });
    add(ActionId::ZoomLeft, "Pan left", {"A"}, [pan = handlers.pan] { pan(-kPanStep); });
    add(ActionId::ZoomRight, "Pan right", {"D"}, [pan = handlers.pan] { pan(kPanStep); });
    add(ActionId::ZoomFit, "Fit selected", {"F"}, handlers.fitSelected);
    add(ActionId::ZoomAll, "Show all", {"0"}, handlers.showAll);
}

void addCopyAction(Actions& actions, QWidget* scope, std::function<QString()> text) {
    actions.add({.id = ActionId::EditCopy,
                 .menu = "Edit",
                 .text = "Copy",
                 .keys = {"Ctrl+C"},
                 .scope = scope},
                [text = std::move(text)] {
                    if (const auto copied = text(); !copied.isEmpty())
                        QApplication::clipboard()->setText(copied);
                });
}

} // namespace spanfire::views
