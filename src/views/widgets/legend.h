#pragma once

#include <QWidget>

#include <functional>
#include <string>
#include <vector>

namespace spanfire::views {

struct LegendEntry {
    std::string name; ///< The service or package, which gives the colour.
    QString text;
    QString tooltip; ///< Plain.
    std::function<void()> open;
    bool isGrey = false; ///< It is no service or package.
};

/// One line that says what the colours stand for. Entries that do not fit are counted, and listed
/// in the tooltip. Without entries it takes no room.
class Legend : public QWidget {
public:
    /// Which of the theme's two tones the picture is painted in.
    enum class Shade { Fill, Mark };

    explicit Legend(Shade shade, QWidget* parent = nullptr);

    void setEntries(const QString& title, std::vector<LegendEntry> entries);
    /// Where each entry that fits is drawn.
    std::vector<QRectF> places() const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    const LegendEntry* entryAt(QPointF at) const;
    QString textsFrom(std::size_t first, const QString& separator) const;

    Shade shade_;
    QString title_;
    std::vector<LegendEntry> entries_;
};

} // namespace spanfire::views
