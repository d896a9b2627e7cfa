#pragma once

#include "views/flame/flame_picture.h"
#include "views/state/query_runner.h"
#include "views/widgets/zoom_area.h"

#include <memory>
#include <optional>

namespace spanfire::views {

/// Paints a flame graph, with its zoom, search, tooltips and keys. A click selects the frame in
/// the shared state. The zoom lasts under new data, and history restores it.
class FlameCanvas : public ZoomArea {
    Q_OBJECT
public:
    enum class Grows { Down, Up };

    /// The name tells this canvas's zoom from that of others.
    FlameCanvas(AppState& state, std::string name, Grows grows = Grows::Down,
                QWidget* parent = nullptr);

    /// Renames the canvas for the next picture, so that each kind of picture keeps its own zoom.
    void setName(std::string name);
    void setPicture(FlamePicture picture);
    const FlamePicture& picture() const { return picture_; }

    /// In the viewport; empty if the box is not on screen.
    QRectF rectOf(layout::BoxIndex box) const;

    /// "12 functions match: 34.5%"; empty without a search.
    QString searchSummary() const;

signals:
    void searched();

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void clicked(QPointF at) override;
    void doubleClicked(QPointF at) override;
    QString tooltipAt(QPointF at) const override;
    void fitSelected() override;
    void viewMoved() override;
    int rowHeight() const override;
    int rowCount() const override;
    QRectF plotRect() const override;

private:
    void paintPiece(QPainter& painter, const layout::FlamePiece& piece, const QRectF& rect) const;
    void paintLabel(QPainter& painter, layout::BoxIndex box, const QRectF& rect,
                    const QColor& colour) const;
    int firstRow() const { return picture_.showsRoot ? 0 : 1; }
    /// The box's row, counted from the first row that is shown.
    int rowOf(layout::BoxIndex box) const;
    QRectF rectOf(double start, double end, int row) const;
    std::optional<layout::BoxIndex> boxAt(QPointF at) const;
    QString describe(layout::BoxIndex box) const;
    void select(layout::BoxIndex box, Move move = Move::Jump);
    std::vector<std::string> selectedStack() const;
    void reveal(layout::BoxIndex box);
    void zoomTo(layout::BoxIndex box);
    void followFrame();
    void restoreZoom(bool isNewPicture);
    void startSearch();
    void stepSearch(int direction);

    AppState& state_;
    std::string name_;
    Grows grows_;
    FlamePicture picture_;
    QueryRunner searcher_;
    std::shared_ptr<const layout::FlameMatches> matches_;
    std::weak_ptr<const layout::FlameLayout> searchedLayout_;
    std::optional<layout::BoxIndex> selected_;
    std::optional<query::FrameId> selectedFrame_;
    std::optional<layout::BoxIndex> zoomed_;
};

} // namespace spanfire::views
