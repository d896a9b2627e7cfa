#pragma once

#include "model/analysis/compare/sides.h"
#include "model/answers/parameters.h"
#include "model/layout/flame_shape.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spanfire::answers {

/// All that it takes to show someone else what the window shows. It is written as the window's
/// flags, in a command and in a workspace alike, so those flags keep their meaning in every
/// release.
struct SavedView {
    query::Selection selection;
    std::optional<analysis::Sides> comparison;
    std::string frame;
    std::vector<std::string> callPath; ///< Root first, ending in `frame`; empty for all its calls.
    std::string search;
    std::vector<std::string> tabs; ///< Views to raise.
    layout::FlameShape shape;
    bool isSandwich = false;
    std::string breakdownKey;

    /// Nothing is selected, compared or searched for.
    bool showsEverything() const {
        return selection == query::Selection{} && !comparison && frame.empty() && search.empty();
    }
    bool operator==(const SavedView&) const = default;
};

/// Reads a view from flags.
class ViewReader {
public:
    /// They write to this reader. `--view` takes any name, since the window knows its views.
    Parameters parameters();
    /// A side that was not given is all but the other, as in `spanfire diff`.
    SavedView view() const;

private:
    SavedView view_;
    analysis::Sides sides_;
};

/// Flags that give this view, a word each, and back.
std::vector<std::string> toArguments(const SavedView& view);
Result<SavedView> viewFromArguments(const std::vector<std::string>& arguments);

/// The shell command that opens the window on this view. Without sources it opens the demo,
/// which is the first one unless another is named.
std::string windowCommand(std::span<const std::string> sources, SavedView view,
                          std::string_view demo = {});

} // namespace spanfire::answers
