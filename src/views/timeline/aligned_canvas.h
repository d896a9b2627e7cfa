#pragma once

#include "model/layout/trace_alignment.h"
#include "views/timeline/waterfall_area.h"

#include <memory>

namespace spanfire::views {

/// Two traces on one axis. Each line has the base's span as a grey bar above the new side's, both
/// durations, and the change. A click shows a span in Details and keeps the comparison.
class AlignedCanvas : public WaterfallArea {
public:
    explicit AlignedCanvas(AppState& state, QWidget* parent = nullptr);

    /// With `keepsView`, the zoom and the scroll position stay.
    void setAlignment(DatasetPtr data, std::shared_ptr<const layout::TraceAlignment> alignment,
                      bool keepsView);
    /// Null if there is none.
    const layout::TraceAlignment* alignment() const { return alignment_.get(); }
    QRectF rectOf(int line) const { return lineRect(line); }
    /// "base 52 ms (grey), new 191 ms · 2 spans only in new"
    QString summary() const;

    /// Ends the comparison, and opens the selected line's span, or else the first line's.
    void openSelected();

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void clicked(QPointF at) override;
    void doubleClicked(QPointF at) override;
    QString tooltipAt(QPointF at) const override;
    void fitSelected() override;
    void viewMoved() override;
    int rowCount() const override;
    TimeRange axis() const override;
    int figureCount() const override { return 3; }

private:
    void paintText(QPainter& painter, const layout::AlignedRow& row, const QRectF& line) const;
    void paintBars(QPainter& painter, const layout::AlignedRow& row, const QRectF& line) const;
    QString nameOf(const layout::AlignedRow& row) const;
    std::string_view serviceOf(const layout::AlignedRow& row) const;
    QString describe(const layout::AlignedRow& row) const;
    void select(int line);
    void restore();

    AppState& state_;
    DatasetPtr data_;
    std::shared_ptr<const layout::TraceAlignment> alignment_;
    std::optional<int> selected_;
    std::uint32_t deepest_ = 0;
};

} // namespace spanfire::views
