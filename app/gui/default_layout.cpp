#include "gui/default_layout.h"

#include <QDockWidget>
#include <QMainWindow>

#include <algorithm>

namespace spanfire::gui {
namespace {

void resizePlaces(QMainWindow& area, const DocksByPlace& docks, Qt::Orientation orientation,
                  std::initializer_list<std::pair<Place, double>> sizes) {
    QList<QDockWidget*> shown;
    QList<int> lengths;
    for (const auto& [place, size] : sizes)
        for (auto* dock : docks.at(place))
            if (!dock->isHidden()) {
                shown.append(dock);
                lengths.append(std::max(1, qRound(size)));
            }
    area.resizeDocks(shown, lengths, orientation);
}

/// Zero if none of them shows.
double widthOfTabs(const std::vector<QDockWidget*>& docks) {
    constexpr int kPadding = 18;
    double width = 0;
    for (const auto* dock : docks)
        if (!dock->isHidden())
            width += dock->fontMetrics().horizontalAdvance(dock->windowTitle()) + kPadding;
    return width;
}

} // namespace

void arrangeByDefault(QMainWindow& area, const DocksByPlace& docks) {
    for (const auto& [place, tabs] : docks)
        for (auto* dock : tabs) {
            dock->setFloating(false);
            area.removeDockWidget(dock);
        }
    const auto split = [&](Place old, Place added, Qt::Orientation orientation) {
        area.splitDockWidget(docks.at(old)[0], docks.at(added)[0], orientation);
    };
    // All docks go in one dock area, so that Qt keeps no room for a central widget.
    area.addDockWidget(Qt::LeftDockWidgetArea, docks.at(Place::Strip)[0]);
    split(Place::Strip, Place::Left, Qt::Vertical);
    split(Place::Left, Place::Upper, Qt::Horizontal);
    split(Place::Upper, Place::UpperRight, Qt::Horizontal);
    split(Place::Upper, Place::Lower, Qt::Vertical);
    split(Place::UpperRight, Place::LowerRight, Qt::Vertical);
    for (const auto& [place, tabs] : docks)
        for (auto* dock : tabs)
            if (dock != tabs[0])
                area.tabifyDockWidget(tabs[0], dock);
}

void sizeByDefault(QMainWindow& area, const DocksByPlace& docks, const std::set<Place>& blank,
                   bool hasProfiles) {
    const auto tabsAt = [&](Place place) { return widthOfTabs(docks.at(place)); };
    const auto ifShown = [&](Place place, double size) { return tabsAt(place) > 0 ? size : 0; };
    const double line = area.fontMetrics().height();

    // In a narrow window the side columns make room for the tabs between them.
    double left = ifShown(Place::Left, std::min(17 * line, area.width() * 0.17));
    double right = std::min(25 * line, area.width() * 0.225);
    const double spare = area.width() - line - std::max(tabsAt(Place::Upper), tabsAt(Place::Lower));
    const double share = std::clamp(spare / (left + right), 0.5, 1.0);
    left *= share;
    right *= share;
    const double centre = area.width() - left - right;
    resizePlaces(area, docks, Qt::Horizontal,
                 {{Place::Left, left},
                  {Place::Upper, centre},
                  {Place::Lower, centre},
                  {Place::UpperRight, right},
                  {Place::LowerRight, right}});

    // Only an upper pane shrinks when it is blank. A lower one would move its own tabs from under
    // the pointer.
    const double strip =
        ifShown(Place::Strip, std::clamp(area.height() * 0.14, 6 * line, 10 * line));
    const double rest = area.height() - strip;
    const auto upperPane = [&](Place place, double wanted) {
        return ifShown(place, blank.contains(place) ? std::min(wanted, 8 * line) : wanted);
    };
    const double upper =
        upperPane(Place::Upper, hasProfiles ? std::min(rest * 0.36, 22 * line) : rest * 0.62);
    const double upperRight = upperPane(Place::UpperRight, rest * 0.55);
    resizePlaces(area, docks, Qt::Vertical,
                 {{Place::Upper, upper},
                  {Place::Lower, rest - upper},
                  {Place::UpperRight, upperRight},
                  {Place::LowerRight, rest - upperRight},
                  {Place::Left, rest},
                  {Place::Strip, strip}});
}

} // namespace spanfire::gui
