#pragma once

#include "model/layout/timeline_rows.h"
#include "views/timeline/waterfall_area.h"

#include <memory>
#include <unordered_map>

namespace spanfire::views {

/// The silent service that each call goes to.
using SilentCalls = std::unordered_map<SpanId, std::shared_ptr<const std::string>>;

/// Paints one trace as a waterfall. What the user collapsed and zoomed to is kept for each trace.
class TimelineCanvas : public WaterfallArea {
public:
    using Row = std::uint32_t;

    explicit TimelineCanvas(AppState& state, QWidget* parent = nullptr);

    void setWaterfall(DatasetPtr data, std::shared_ptr<const query::Waterfall> waterfall);
    void setSilentCalls(std::shared_ptr<const SilentCalls> calls);
    void addToContextMenu(QAction* action) { commands_.append(action); }
    /// Null if there is none.
    const query::Waterfall* waterfall() const { return waterfall_.get(); }

    /// Marks these rows of the current waterfall as the search's matches.
    void setMatches(std::vector<Row> rows);
    /// "3 spans match", or "match 2 of 3" while one is selected; empty without matches.
    QString matchSummary() const;

    /// The span's whole row in the viewport; empty if it is collapsed away.
    QRectF rectOf(SpanId span) const;
    /// The arrow in that row.
    QRectF expanderOf(SpanId span) const;
    /// "GetDriver", or "GetDriver ×13" for a run.
    QString nameOf(Row row) const;
    const std::vector<Row>& shownRows() const { return shown_; }
    /// The selected span or else the first; none without spans.
    std::optional<query::SpanRef> leadingSpan() const;

    void setAllCollapsed(bool collapsed);
    /// Selects the span after (1) or before (-1) the selected one.
    void step(int direction);
    /// The same among the matches, going round at the ends.
    void stepToMatch(int direction);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void clicked(QPointF at) override;
    void doubleClicked(QPointF at) override;
    QString tooltipAt(QPointF at) const override;
    void fitSelected() override;
    void viewMoved() override;
    int rowCount() const override { return static_cast<int>(shown_.size()); }
    TimeRange axis() const override { return waterfall_->time; }
    int figureCount() const override { return waterfall_ && waterfall_->type ? 2 : 1; }
    double headHeight() const override;

private:
    void paintCriticalPath(QPainter& painter) const;
    void paintName(QPainter& painter, Row row, const QRectF& line) const;
    void paintBars(QPainter& painter, Row row, const QRectF& line) const;
    void paintBar(QPainter& painter, Row row, const QRectF& lane) const;
    void paintCriticalParts(QPainter& painter, Row row, const QRectF& lane) const;
    void paintMarks(QPainter& painter, const query::TraceRow& row, const QRectF& lane) const;
    void paintFigures(QPainter& painter, Row row, const QRectF& line) const;

    QString describe(Row row) const;
    QString describeRun(Row row) const;
    QString marksNear(Row row, double x) const;
    QString headTooltip(QPointF at) const;
    const std::string* silentPeerOf(Row row) const;
    std::string_view serviceOf(Row row) const;

    std::optional<int> lineOf(Row row) const;
    std::optional<Row> rowAt(QPointF at) const;
    /// The member of a run whose bar is here.
    std::optional<Row> memberAt(Row run, double x) const;
    /// The span that the critical path is in here.
    std::optional<Row> criticalRowAt(QPointF at) const;
    bool isCollapsed(Row row) const;
    /// The row's own match and, if it is collapsed, those that it hides.
    std::ptrdiff_t matchesIn(Row row) const;
    bool isDimmed(Row row) const;

    void select(Row row);
    void selectParent();
    void setToggled(layout::ToggledRows toggled);
    void toggle(Row row);
    void followSelection(bool reveal);
    void restore();

    AppState& state_;
    DatasetPtr data_;
    std::shared_ptr<const query::Waterfall> waterfall_;
    std::shared_ptr<const SilentCalls> silent_;
    std::shared_ptr<const layout::ToggledRows> toggled_;
    std::vector<Row> shown_;
    std::vector<Row> matches_;
    std::vector<bool> inScope_;
    std::optional<Row> selected_;
    std::uint32_t deepest_ = 0;
    QList<QAction*> commands_;
};

} // namespace spanfire::views
