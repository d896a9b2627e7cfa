#pragma once

#include "model/query/selection/selection.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The table of the Selection's members. Flags, tool schemas, chips, merging and the saved form
/// are all made from it.
namespace spanfire::query {

/// A unit of the selection that is set, replaced and removed as one. The order is from the widest
/// to the narrowest. `--from` and `--to` are two flags of one part.
enum class Part {
    Type,
    Matcher,
    TimeRange,
    DurationBand,
    Operation,
    Trace,
    Span,
    Own,
    ByTime,
    Focus,
    Ignore,
    Hide,
    HideLibraries,
    Kind,
};

/// One member of the Selection.
struct SelectionFlag {
    Part part = Part::Type;
    std::string_view name;      ///< "--span"
    std::string_view valueName; ///< Empty for a switch.
    std::string_view help;
    /// If each side of a diff has the flag too: what follows `--base` and `--new` in its name.
    std::optional<std::string_view> sideSuffix;
    bool repeatable = false;

    Result<void> (*apply)(Selection&, std::string_view value) = nullptr;
    /// What `apply` must be given to set the member as it is here; a switch has an empty text.
    std::vector<std::string> (*values)(const Selection&) = nullptr;
    /// Takes that value out of a list, and clears any other member.
    void (*remove)(Selection&, std::string_view value) = nullptr;
    void (*narrow)(Selection& shared, const Selection& side) = nullptr;

    bool isSwitch() const { return valueName.empty(); }
};

const std::vector<SelectionFlag>& selectionFlags();
/// Null if there is none.
const SelectionFlag* selectionFlagNamed(std::string_view name);

/// A flag with one of its values: `--where a=1 --where b=2` is two uses.
struct FlagUse {
    const SelectionFlag* flag = nullptr;
    std::string value;

    bool operator==(const FlagUse&) const = default;
};

/// In the order of the table.
std::vector<FlagUse> flagUses(const Selection& selection);
/// One use for each thing that can be removed, in the order of `Part`.
std::vector<FlagUse> partsOf(const Selection& selection);
/// Removes one value of a repeatable flag, or else the whole part.
Selection without(Selection selection, const FlagUse& use);

} // namespace spanfire::query
