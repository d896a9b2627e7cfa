#pragma once

#include "views/state/app_state.h"

#include <QComboBox>

namespace spanfire::views {

/// Chooses the sample type.
class TypeChooser : public QComboBox {
public:
    explicit TypeChooser(AppState& state, QWidget* parent = nullptr);

private:
    void showTypes();
    void choose(int index);

    AppState& state_;
};

} // namespace spanfire::views
