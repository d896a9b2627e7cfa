#include "model/layout/flame_packages.h"

#include "model/base/text.h"
#include "model/layout/frame_names.h"

#include <algorithm>
#include <map>

namespace spanfire::layout {

std::vector<FlamePackage> flamePackages(const FlameLayout& layout, const query::Dataset& data) {
    constexpr double kNarrowestSeen = 0.002;
    std::map<query::FrameId, double> frameAreas;
    for (BoxIndex box = 1; box < layout.boxes.size(); ++box)
        if (layout.boxes[box].width() >= kNarrowestSeen && !layout.groupOf(box))
            frameAreas[layout.frameOf(box)] += layout.boxes[box].width();
    std::map<std::string_view, FlamePackage> byName;
    for (const auto& [frame, area] : frameAreas) {
        const auto name = packageOf(data, frame);
        const auto& function = data.frames()[frame];
        if (name == function.name)
            continue;
        const bool isPath = name == function.file && !function.name.starts_with(name);
        const auto label =
            isPath ? baseName(name) : name.substr(0, name.find_last_not_of(".:/") + 1);
        byName.try_emplace(name, FlamePackage{std::string(name), std::string(label)})
            .first->second.area += area;
    }
    std::vector<FlamePackage> packages;
    packages.reserve(byName.size());
    for (auto& [name, package] : byName)
        packages.push_back(std::move(package));
    std::ranges::stable_sort(packages, std::greater(), &FlamePackage::area);
    return packages;
}

} // namespace spanfire::layout
