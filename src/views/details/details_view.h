#pragma once

#include "views/details/details_list.h"
#include "views/state/query_runner.h"

#include <QWidget>

namespace spanfire::views {

/// Describes what was clicked last: a span, a frame, or what another view hands it.
class DetailsView : public QWidget {
public:
    explicit DetailsView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void askForSourceFolder();

    AppState& state_;
    QueryRunner runner_;
    DetailsList* list_;
    Inspected shown_;
    std::string askedType_;
};

} // namespace spanfire::views
