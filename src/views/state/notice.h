#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace spanfire::views {

/// A button that offers a next step.
struct Choice {
    QString label;
    std::function<void()> take;
};

/// A banner under the toolbar. Its text is plain.
struct Notice {
    enum class Level { Info, Warning, Error };

    Level level = Level::Info;
    QString text;
    std::vector<Choice> choices; ///< Taking one closes the banner.
    QString id;                  ///< If set, it replaces the banner with the same id.
};

} // namespace spanfire::views
