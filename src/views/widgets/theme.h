#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

#include <memory>
#include <string_view>

namespace spanfire::layout {
class Palette;
}

namespace spanfire::views {

/// Read it while painting, so that a view follows a change of theme by itself.
struct Theme {
    bool dark = false;
    QColor window;  ///< Bars, and the gaps between views.
    QColor surface; ///< Behind a view's content.
    QColor hover;
    QColor selected; ///< Behind a selected row; `text` reads well on it.
    QColor line;
    QColor text;
    QColor muted; ///< Secondary text, still at 4.5:1.
    QColor accent;
    QColor error;
    QColor warning;
    QColor good;
    QColor more; ///< The diff's three fills, and the text on any fill.
    QColor unchanged;
    QColor less;
    QColor onFill;

    /// A muted fill for a package or a service, the same in every view. Never red, which means
    /// error.
    QColor fillFor(std::string_view name) const;
    /// A stronger tone of `fillFor`, for bars, lines and dots that carry no text.
    QColor markFor(std::string_view name) const;
    /// One ramp of lightness, from near `surface` at 0.
    QColor heat(double level) const;
};

const Theme& theme();

/// `share` of the way from one colour to the other.
QColor blend(const QColor& from, const QColor& to, double share);

QFont boldFont(QFont font);
QFont scaledFont(QFont font, double factor);
QFont fixedFont(const QFont& like);

enum class ThemeChoice { System, Light, Dark };

/// Styles the application, and follows the system's setting while that is the choice.
class Themes : public QObject {
    Q_OBJECT
public:
    static Themes& instance();

    ThemeChoice choice() const { return choice_; }
    void choose(ThemeChoice choice);
    void setSystemDark(bool dark);
    /// Decides the colours of `fillFor` and `markFor`, and repaints.
    void colourNamesBy(std::shared_ptr<const layout::Palette> palette);

signals:
    /// For what keeps colours of its own, such as a QCustomPlot.
    void changed();

private:
    Themes();
    void apply();

    ThemeChoice choice_ = ThemeChoice::Light;
    bool systemDark_ = false;
    bool applied_ = false;
};

} // namespace spanfire::views
