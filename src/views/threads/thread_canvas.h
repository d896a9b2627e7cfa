#pragma once

#include "model/layout/flame_chart.h"
#include "views/state/query_runner.h"
#include "views/widgets/zoom_area.h"

#include <set>

namespace spanfire::views {

/// Threads to show. Their frames and spans are those of `data`.
struct ThreadPicture {
    DatasetPtr data;
    std::shared_ptr<const layout::ThreadChart> chart; ///< Null for none; else it has tracks.
    std::string unit;
};

/// Tracks under a clock. A track has rows for its spans, one row that shows how busy the thread
/// was and, while it is open, a row for each depth of its stacks. A drag selects a time range.
class ThreadCanvas : public ZoomArea {
    Q_OBJECT
public:
    explicit ThreadCanvas(AppState& state, QWidget* parent = nullptr);

    void setPicture(ThreadPicture picture);
    const ThreadPicture& picture() const { return picture_; }

    bool isOpen(std::size_t track) const;
    void setOpen(std::size_t track, bool open);
    /// Opens the busiest track, now or in the next picture, unless one is open.
    void showAFlameChart();

    /// In the viewport: a track's name, a moment in a row of its flame chart, and one in a lane.
    QRectF nameRectOf(std::size_t track) const;
    QPointF pointInChart(std::size_t track, std::int64_t timeNs, int row) const;
    QPointF pointInLane(std::size_t track, std::int64_t timeNs, int lane) const;

    /// The selected range, if it applies to these tracks.
    std::optional<TimeRange> selectedRange() const;
    /// "Matches: 1.20 s"; empty without a search.
    QString searchSummary() const;

    /// From `plainTooltip`; empty for none.
    QString tooltipAt(QPointF at) const override;

signals:
    void searched();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void clicked(QPointF at) override;
    void doubleClicked(QPointF at) override;
    void fitSelected() override;
    void viewMoved() override;
    int rowHeight() const override;
    int rowCount() const override { return firstRows_.back(); }
    QRectF plotRect() const override;

private:
    static constexpr double kThinnestPiece = 2; ///< In pixels.

    /// What lies under a point.
    struct Hit {
        std::size_t track = 0;
        bool onName = false;
        std::optional<layout::LanePiece> span;
        std::optional<layout::ChartBox> box;
    };
    class Painting;

    const layout::ThreadChart& chart() const { return *picture_.chart; }
    int lanesShown(std::size_t track) const;
    double topOfRow(int row) const;
    std::size_t trackAtRow(int row) const;
    double xOfTime(std::int64_t timeNs) const;
    std::int64_t timeAt(double position) const;
    layout::TimeScale scale() const;
    std::int64_t originNs() const;
    std::optional<Hit> hitAt(QPointF at) const;
    std::optional<TimeRange> draggedRange() const;
    QString describeTrack(std::size_t track) const;

    void arrangeRows();
    void setAllOpen(bool open);
    void setCurrent(std::size_t track);
    void zoomTo(const TimeRange& time);
    void selectRange(const TimeRange& time);
    void showOnly(const layout::ThreadTrack& track);
    void restorePlace();
    void startMarking();

    AppState& state_;
    ThreadPicture picture_;
    QueryRunner marker_;
    std::shared_ptr<const layout::ChartMarks>
        marks_; ///< Of the search, else of the selected frame.
    bool marksAreOfSearch_ = false;
    std::optional<std::set<std::uint64_t>> open_; ///< By identity; not set until the user chooses.
    bool wantsFlameChart_ = false;
    int longestName_ = 0;           ///< In characters, with what may follow it.
    std::vector<int> firstRows_{0}; ///< Each track's first row, then the number of rows.
    std::size_t current_ = 0;       ///< The track that the keys act on.
    std::optional<QPointF> pressedInPlotAt_;
    bool selectsRange_ = false; ///< That press has become a drag.
};

} // namespace spanfire::views
