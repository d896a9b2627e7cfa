#pragma once

#include "views/state/view_dock.h"

#include <QString>

#include <vector>

class QWidget;

namespace spanfire::query {
class Dataset;
}

namespace spanfire::views {
class AppState;
}

namespace spanfire::gui {

class MainWindow;

/// Views with the same place are tabs, in the order of the table.
enum class Place { Strip, Left, Upper, Lower, UpperRight, LowerRight };

/// A dock is hidden while the data lacks what it needs.
enum class Needs { Nothing, Spans, Profiles, SpansOrProfiles, Logs, Resources, Times };

bool isMet(Needs needs, const query::Dataset& data);
bool hasData(const query::Dataset& data);

struct DockSpec {
    views::ViewId view{};
    QString name; ///< For `--view` and the saved layout.
    QString title;
    Place place = Place::Lower;
    Needs needs = Needs::Nothing;
    QWidget* (*make)(views::AppState&) = nullptr;
    QString key;   ///< That raises it.
    QString about; ///< What it shows, for the tooltip of its tab.
};

const std::vector<DockSpec>& dockTable();

/// Adds what is not a dock, before the menus are built.
void installFeatures(MainWindow& window);

} // namespace spanfire::gui
