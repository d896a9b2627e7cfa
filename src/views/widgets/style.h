#pragma once

#include "views/widgets/theme.h"

class QStyle;

namespace spanfire::views {

/// The look of Qt's own widgets, which is the same on every desktop.
QStyle* makeStyle();
QString styleSheetOf(const Theme& colours);

} // namespace spanfire::views
