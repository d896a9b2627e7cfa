#pragma once

#include "model/analysis/compare/sides.h"

#include <functional>

class QWidget;

namespace spanfire::views {

/// Opens a dialog that asks how much work each side did.
void askForWork(QWidget* parent, const analysis::Sides& sides,
                std::function<void(const analysis::Scaling&)> stated);

} // namespace spanfire::views
