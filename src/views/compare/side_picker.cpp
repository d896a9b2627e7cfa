#include "views/compare/side_picker.h"

#include "model/analysis/compare/sides.h"
#include "model/base/text.h"
#include "views/widgets/labels.h"

#include <QAbstractItemView>
#include <QStylePainter>

#include <algorithm>
#include <set>

namespace spanfire::views {

std::vector<SideOption> fileOptions(const std::vector<std::string>& sources) {
    std::vector<SideOption> options;
    std::multiset<std::string_view> fileNames;
    for (const auto& source : sources)
        fileNames.insert(baseName(source));
    for (const auto& source : sources)
        if (const auto name = baseName(source); sources.size() > 1)
            options.push_back(
                {fileNames.count(name) == 1 && !name.empty() ? std::string(name) : source,
                 analysis::sourceSides(source, source).base});
    return options;
}

std::vector<SideOption> versionOptions(const query::Dataset& data) {
    std::vector<SideOption> options;
    std::set<std::string> listed;
    for (const auto& deploy : query::deploys(data)) {
        const auto sides = analysis::versionSides(deploy);
        for (auto option : {SideOption{sides.baseLabel, sides.base}, {sides.nextLabel, sides.next}})
            if (listed.insert(analysis::labelOf(option.selection)).second)
                options.push_back(std::move(option));
    }
    return options;
}

SidePicker::SidePicker(const QString& name, std::function<std::vector<SideOption>()> options,
                       std::function<void(const SideOption&)> picked)
    : ask_(std::move(options)) {
    setObjectName(name);
    setAccessibleName(name);
    setFocusPolicy(Qt::TabFocus);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(6);
    addItem({});
    connect(this, &QComboBox::activated, this, [this, picked = std::move(picked)](int item) {
        setCurrentIndex(0);
        if (item > 0)
            picked(SideOption(options_[item - 1]));
    });
}

void SidePicker::setCaption(const QString& caption, const QString& tooltip) {
    setItemText(0, oneLine(caption));
    setToolTip(plainTooltip(tooltip.isEmpty() ? caption : tooltip, accessibleName()));
}

void SidePicker::showPopup() {
    options_ = ask_();
    model()->removeRows(1, count() - 1);
    for (const auto& option : options_)
        addItem(oneLine(qs(option.label)));
    view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + height(), window()->width()));
    QComboBox::showPopup();
}

// A combo box cuts its text off with no mark.
void SidePicker::paintEvent(QPaintEvent*) {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    const auto field =
        style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    option.currentText = fontMetrics().elidedText(currentText(), Qt::ElideRight, field.width() - 2);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

} // namespace spanfire::views
