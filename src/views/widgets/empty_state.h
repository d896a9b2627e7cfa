#pragma once

#include "model/base/result.h"
#include "views/state/notice.h"

#include <QStackedWidget>

class QBoxLayout;
class QLabel;

namespace spanfire::views {

/// A view's content or, in its place, why there is none and what to do about it.
class ContentOrReason : public QStackedWidget {
public:
    explicit ContentOrReason(QWidget* content, QWidget* parent = nullptr);

    void showContent();
    void showReason(const QString& text, const std::vector<Choice>& choices = {});
    void showError(const Error& error);

    /// Empty while the content shows.
    QString reason() const;

private:
    QWidget* content_;
    QWidget* panel_;
    QLabel* text_;
    QBoxLayout* buttons_;
};

/// Makes the row's buttons these choices. Buttons that stay the same are kept, so that a click
/// which is under way survives new data.
void setChoices(QBoxLayout& row, const std::vector<Choice>& choices);

} // namespace spanfire::views
