#include "views/widgets/style.h"

#include "views/widgets/icons.h"

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace spanfire::views {
namespace {

constexpr const char* kStyleSheet = R"(
QMainWindow::separator { background: $window; width: 5px; height: 5px; }
QMainWindow::separator:hover { background: $selected; }
QMenuBar { background: $window; border: none; }
QMenuBar::item { background: transparent; padding: 3px 8px; border-radius: 4px; }
QMenuBar::item:selected { background: $selected; }
QMenu { background: $surface; border: 1px solid $line; padding: 4px; }
QMenu::item { padding: 4px 14px 4px 8px; border-radius: 4px; }
QMenu::item:selected { background: $selected; }
QMenu::separator { height: 1px; background: $line; margin: 4px 2px; }
QToolBar { background: $window; border: none; padding: 0 4px 2px 4px; spacing: 2px; }
QToolBar::separator { background: $line; width: 1px; margin: 5px 4px; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 4px;
              padding: 1px 3px; }
QToolButton[look="pill"] { background: $window; }
QToolButton:hover { background: $hover; }
QToolButton:pressed, QToolButton:checked { background: $selected; }
QToolButton[look="pill"]:checked { color: $accent; }
QToolButton:focus { border-color: $accent; }
QToolButton[look="quiet"] { color: $muted; }
QToolButton::menu-indicator { image: none; width: 0; }
QPushButton { background: $surface; border: 1px solid $line; border-radius: 4px;
              padding: 3px 10px; outline: none; }
QPushButton:hover { background: $hover; }
QPushButton:pressed, QPushButton:checked { background: $selected; }
QPushButton:focus, QPushButton:default { border-color: $accent; }
QPushButton[look="link"] { background: transparent; border-color: transparent; color: $accent;
                           padding: 1px 4px; text-align: left; }
QPushButton[look="link"]:hover { background: $hover; }
QPushButton[look="link"]:focus { border-color: $accent; }
QLineEdit { background: $surface; border: 1px solid $line; border-radius: 4px; padding: 2px 4px; }
QLineEdit:focus { border-color: $accent; }
QTabBar { qproperty-drawBase: 0; outline: none; }
QTabBar::tab { background: transparent; color: $muted; border: none; padding: 3px 8px;
               border-top-left-radius: 5px; border-top-right-radius: 5px; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { background: $surface; color: $text; }
QTableView, QTreeView, QListView, QScrollArea { border: none; outline: none; }
QComboBoxListView { background: $surface; border: 1px solid $line; padding: 3px; }
QHeaderView { background: $surface; }
QHeaderView::section { background: $surface; color: $muted; border: none; padding: 2px 6px;
                       border-bottom: 1px solid $line; }
QScrollBar { background: $surface; border: none; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: $window; }
QStatusBar { background: $window; color: $muted; }
QStatusBar::item { border: none; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QToolTip { background: $surface; color: $text; border: 1px solid $line; padding: 4px; }
QLabel[tone="muted"] { color: $muted; }
QLabel[tone="strong"] { font-weight: bold; }
QLabel[tone="warning"] { color: $warning; }
QLabel[tone="error"] { color: $error; }
QFrame[look="surface"] { background: $surface; }
QFrame[look="card"] { border: 1px solid $line; border-radius: 5px; }
QFrame[look="card"]:hover { background: $hover; }
QFrame[look="card"]:focus { border-color: $accent; }
QPlainTextEdit[look="field"] { background: $surface; border: 1px solid $line; border-radius: 4px; }
QPlainTextEdit[look="field"]:focus { border-color: $accent; }
QTreeView#suggestions { background: $surface; border: 1px solid $muted; }
QFrame[look="chip"] { background: $selected; border-radius: 5px; }
QFrame[look="banner"] { background: $surface; border: 1px solid $line; border-radius: 5px; }
)";

class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        switch (hint) {
        case SH_DialogButtonBox_ButtonsHaveIcons:
        case SH_EtchDisabledText:
        case SH_ComboBox_Popup:
            return 0;
        case SH_ToolTip_WakeUpDelay:
            return 350;
        default:
            return QProxyStyle::styleHint(hint, option, widget, data);
        }
    }

    int pixelMetric(PixelMetric metric, const QStyleOption* option,
                    const QWidget* widget) const override {
        // The edge by which a floating view is resized.
        return metric == PM_DockWidgetFrameWidth ? 4
                                                 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    QIcon standardIcon(StandardPixmap which, const QStyleOption* option,
                       const QWidget* widget) const override {
        return which == SP_LineEditClearButton ? icon(Icon::Close)
                                               : QProxyStyle::standardIcon(which, option, widget);
    }

    /// A long name in a combo box ends in an ellipsis instead of being cut.
    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        const auto* box = qstyleoption_cast<const QStyleOptionComboBox*>(option);
        if (element != CE_ComboBoxLabel || !box)
            return QProxyStyle::drawControl(element, option, painter, widget);
        auto elided = *box;
        const int room = subControlRect(CC_ComboBox, box, SC_ComboBoxEditField, widget).width();
        elided.currentText = box->fontMetrics.elidedText(box->currentText, Qt::ElideMiddle, room);
        QProxyStyle::drawControl(element, &elided, painter, widget);
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                            QPainter* painter, const QWidget* widget) const override {
        if (control != CC_ComboBox)
            return QProxyStyle::drawComplexControl(control, option, painter, widget);
        const bool focused = option->state.testFlags(State_HasFocus | State_KeyboardFocusChange);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(focused ? theme().accent : theme().line);
        painter->setBrush(option->state & State_MouseOver ? theme().hover : theme().surface);
        painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        QRectF arrow(0, 0, option->fontMetrics.ascent(), option->fontMetrics.ascent());
        arrow.moveCenter(
            QRectF(subControlRect(control, option, SC_ComboBoxArrow, widget)).center());
        paintIcon(*painter, Icon::Down, arrow);
        painter->restore();
    }
};

} // namespace

QStyle* makeStyle() {
    return new FlatStyle;
}

QString styleSheetOf(const Theme& colours) {
    const std::pair<const char*, QColor> names[] = {
        {"$window", colours.window},     {"$surface", colours.surface}, {"$hover", colours.hover},
        {"$selected", colours.selected}, {"$line", colours.line},       {"$text", colours.text},
        {"$muted", colours.muted},       {"$accent", colours.accent},   {"$error", colours.error},
        {"$warning", colours.warning}};
    QString sheet = kStyleSheet;
    for (const auto& [name, colour] : names)
        sheet.replace(name, colour.name());
    return sheet;
}

} // namespace spanfire::views
