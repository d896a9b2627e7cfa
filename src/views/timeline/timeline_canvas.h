#pragma once

#include "model/query/spans/trace_waterfall.h"
#include "views/widgets/zoom_area.h"

#include <memory>
#include <set>
#include <unordered_map>

namespace spanfire::views {

/// The silent service that each call goes to.
using SilentCalls = std::unordered_map<SpanId, std::shared_ptr<const std::string>>;

/// Paints one trace as a waterfall. What the user collapsed and zoomed to is kept for each trace.
class TimelineCanvas : public ZoomArea {
public:
    explicit TimelineCanvas(AppState& state, QWidget* parent = nullptr);

    void setWaterfall(DatasetPtr data, std::shared_ptr<const query::Waterfall> waterfall);
    void setSilentCalls(std::shared_ptr<const SilentCalls> calls);
    /// Null if there is none.
    const query::Waterfall* waterfall() const { return waterfall_.get(); }

    /// The span's whole row in the viewport; empty if it is collapsed away.
    QRectF rectOf(SpanId span) const;
    /// The arrow in that row.
    QRectF expanderOf(SpanId span) const;

    void setAllCollapsed(bool collapsed);
    /// Selects the row after (1) or before (-1) the selected one.
    void step(int direction);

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
    int rowCount() const override { return static_cast<int>(shown_.size()); }
    QRectF plotRect() const override;

private:
    using Row = std::uint32_t;

    void paintRuler(QPainter& painter) const;
    void paintName(QPainter& painter, Row row, const QRectF& line) const;
    void paintBar(QPainter& painter, Row row, const QRectF& line) const;
    void paintMarks(QPainter& painter, const query::TraceRow& row, const QRectF& bar) const;
    void paintFigures(QPainter& painter, Row row, const QRectF& line) const;

    double figureWidth() const;
    double indentOf(Row row) const;
    double xOfTime(std::int64_t timeNs) const;
    std::int64_t timeAt(double x) const;
    QRectF lineRect(int line) const;
    std::optional<int> lineOf(Row row) const;
    std::optional<Row> rowAt(QPointF at) const;
    QString nameOf(Row row) const;
    const std::string* silentPeerOf(Row row) const;
    QString describe(Row row) const;
    QString marksNear(Row row, double x) const;

    void select(Row row);
    void zoomTo(Row row);
    void setCollapsed(std::set<SpanId> collapsed);
    void toggle(Row row);
    void followSelection(bool reveal);
    void restore();

    AppState& state_;
    DatasetPtr data_;
    std::shared_ptr<const query::Waterfall> waterfall_;
    std::shared_ptr<const SilentCalls> silent_;
    std::shared_ptr<const std::set<SpanId>> collapsed_;
    std::vector<Row> shown_;
    std::vector<bool> inScope_;
    std::optional<Row> selected_;
    std::uint32_t deepest_ = 0;
};

} // namespace spanfire::views
