#pragma once

#include "model/analysis/explain/findings.h"

#include <QAbstractButton>

namespace spanfire::views {

/// The start of the title, which goes on to give the cause and the figure.
QString headlineOf(const analysis::Finding& finding);

/// One finding: the change as a large figure beside a small picture of it, the headline, the
/// cause, the whole text and the symptoms. It is a button, whose `text` is the headline and whose
/// accessible description is all the other words.
class FindingCard : public QAbstractButton {
public:
    explicit FindingCard(QWidget* parent = nullptr);

    void setFinding(analysis::Finding finding);
    const analysis::Finding& finding() const { return finding_; }
    /// Shows that the window holds this finding's evidence.
    void setMarked(bool marked);
    bool isMarked() const { return marked_; }

    QSize sizeHint() const override;
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Paints, if given a painter, and returns the height that the content takes.
    double layOut(double width, QPainter* painter) const;

    analysis::Finding finding_;
    bool marked_ = false;
};

} // namespace spanfire::views
