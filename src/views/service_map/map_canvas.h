#pragma once

#include "views/service_map/map_picture.h"
#include "views/widgets/zoom_area.h"

#include <QTransform>

namespace spanfire::views {

/// Paints the service map. It opens with all of it in view, and zooms in both directions at once.
class MapCanvas : public ZoomArea {
    Q_OBJECT
public:
    explicit MapCanvas(AppState& state, QWidget* parent = nullptr);

    /// A picture without a layout, or null, shows nothing.
    void setPicture(std::shared_ptr<const MapPicture> picture);
    const MapPicture* picture() const { return picture_.get(); }
    void setBlame(analysis::Blame blame);
    std::optional<MapItem> blamedNode() const;

    /// A point in the viewport that is on the item.
    QPointF placeOf(MapItem item) const;
    /// Zooms in until the figures can be read, with the item in the middle.
    void zoomTo(MapItem item);

signals:
    /// None for a click beside all items.
    void picked(std::optional<spanfire::views::MapItem> item);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void clicked(QPointF at) override;
    void doubleClicked(QPointF at) override;
    QString tooltipAt(QPointF at) const override;
    void fitSelected() override;
    void viewMoved() override;
    double narrowest() const override;
    int rowHeight() const override { return fontMetrics().height(); }
    int rowCount() const override;

private:
    /// What is the same for all items of one repaint.
    struct Brushwork;

    void paintCalls(QPainter& painter, const Brushwork& work) const;
    void paintCallLabel(QPainter& painter, const Brushwork& work, std::size_t call) const;
    void paintNode(QPainter& painter, const Brushwork& work, std::size_t node) const;
    void paintNodeText(QPainter& painter, const Brushwork& work, std::size_t node,
                       const QRectF& box) const;

    /// Pixels for a line of the layout: now, and with all of the map in view.
    double scale() const;
    double fittingScale() const;
    QTransform toViewport() const;
    QPointF middleOf(MapItem item) const;
    std::optional<MapItem> itemAt(QPointF at) const;
    std::optional<MapItem> nodeToward(int key) const;
    QString describe(MapItem item) const;
    void followSelection();
    void restore();

    AppState& state_;
    std::shared_ptr<const MapPicture> picture_;
    analysis::Blame blame_;
    std::optional<MapItem> selected_;
    double shownScale_ = 1; ///< The scale that the scroll position was set for.
};

} // namespace spanfire::views
