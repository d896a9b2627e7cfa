#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <QComboBox>

#include <functional>
#include <string>
#include <vector>

namespace spanfire::views {

/// Something that can be one side of a comparison.
struct SideOption {
    std::string label;
    query::Selection selection;
};

/// The opened files, if there are several.
std::vector<SideOption> fileOptions(const std::vector<std::string>& sources);
/// Each version of a service that has several.
std::vector<SideOption> versionOptions(const query::Dataset& data);

/// Shows one side of a comparison, and offers others in its place.
class SidePicker : public QComboBox {
public:
    /// `options` is asked each time the list opens.
    SidePicker(const QString& name, std::function<std::vector<SideOption>()> options,
               std::function<void(const SideOption&)> picked);

    void setCaption(const QString& caption, const QString& tooltip = {});
    void showPopup() override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::function<std::vector<SideOption>()> ask_;
    std::vector<SideOption> options_; ///< For the items after the first, which is the caption.
};

} // namespace spanfire::views
