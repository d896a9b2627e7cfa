#pragma once

#include "views/state/app_state.h"

#include <QListWidget>

namespace spanfire::views {

/// Shows a `DetailsPage`, and does what its rows offer on a click or Enter.
class DetailsList : public QListWidget {
public:
    explicit DetailsList(AppState& state, QWidget* parent = nullptr);

    /// With `keepPlace`, the scroll position and the current row stay.
    void setPage(const DetailsPage& page, bool keepPlace);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    class Painter;
    enum class Role { Title, Subtitle, Heading, Row };
    struct Line {
        Role role = Role::Row;
        DetailsRow row;
    };

    void activate(DetailsRow row, bool exclude);

    AppState& state_;
    std::vector<Line> lines_;
};

} // namespace spanfire::views
