#include "views/selection/type_chooser.h"

#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {

TypeChooser::TypeChooser(AppState& state, QWidget* parent) : QComboBox(parent), state_(state) {
    setAccessibleName("Sample type");
    setToolTip("Sample type (Y for the next)");
    setSizeAdjustPolicy(AdjustToContents);
    setMaximumWidth(18 * fontMetrics().height());
    setFocusPolicy(Qt::TabFocus);
    state.actions().add({.id = ActionId::TypeNext,
                         .menu = "Flame graph",
                         .group = 3,
                         .text = "Next sample type",
                         .keys = {"Y"}},
                        [this] {
                            if (count() > 0)
                                choose((currentIndex() + 1) % count());
                        });
    connect(this, &QComboBox::activated, this, &TypeChooser::choose);
    connect(&state, &AppState::dataChanged, this, &TypeChooser::showTypes);
    connect(&state, &AppState::selectionChanged, this, &TypeChooser::showTypes);
    showTypes();
}

void TypeChooser::showTypes() {
    const auto& types = state_.data()->types();
    // Without spans either, the window may still be opening its data.
    setPlaceholderText(state_.data()->hasSpans() ? "No profiles" : "Sample type");
    QStringList names;
    for (const auto& entry : types.all())
        names.append(qs(entry.type.qualified()));
    // Rebuilt only if need be, since the list may be open while data arrives.
    if (names != property("names").toStringList()) {
        setProperty("names", names);
        clear();
        for (const auto& entry : types.all()) {
            const auto& type = entry.type;
            const bool shared = std::ranges::count(types.all(), type.name, [](const auto& each) {
                                    return each.type.name;
                                }) > 1;
            // Values carry their units, so one is named only to tell two types apart.
            addItem(oneLine(qs(shared ? type.name + " (" + type.unit + ")" : type.name)),
                    qs(shared ? type.qualified() : type.name));
        }
    }
    setEnabled(count() > 0);
    const auto* chosen = types.find(state_.selection().type).value_or(nullptr);
    const int index = chosen ? static_cast<int>(chosen - types.all().data()) : -1;
    if (index != currentIndex())
        setCurrentIndex(index);
}

void TypeChooser::choose(int index) {
    auto selection = state_.selection();
    selection.type = itemData(index).toString().toStdString();
    selection.kind.reset();
    state_.select(std::move(selection));
}

} // namespace spanfire::views
