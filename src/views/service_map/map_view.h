#pragma once

#include "views/service_map/map_canvas.h"
#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"

class QLabel;
class QPushButton;

namespace spanfire::views {

/// Who calls whom. A click on a service or a call filters every other view; the map itself only
/// dims the rest.
class MapView : public QWidget {
public:
    explicit MapView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void findBlame();
    void showPicture(Result<MapPicture> picture, const DatasetPtr& data);
    void showBlame();
    void choose(const std::shared_ptr<const MapPicture>& picture, MapItem item);
    void chooseNothing();
    DetailsPage pageOf(const std::shared_ptr<const MapPicture>& picture, MapItem item);

    AppState& state_;
    QueryRunner runner_;
    QueryRunner blamer_;
    std::shared_ptr<MapLayouts> layouts_ = std::make_shared<MapLayouts>();
    std::shared_ptr<const MapPicture> picture_;
    analysis::Blame blame_;
    MapCanvas* canvas_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    QPushButton* blamed_;
};

} // namespace spanfire::views
