#pragma once

#include "model/analysis/compare/diff.h"
#include "model/answers/answer.h"
#include "model/answers/source_folder.h"
#include "model/query/samples/call_tree.h"

#include <map>
#include <optional>

namespace spanfire::answers {

struct SourceQuestion {
    query::Selection selection;
    std::optional<analysis::Sides> comparison; ///< The selection narrows both sides.
    /// With none: the cause in a comparison, else the program's own function with most self cost.
    std::string function;
    std::string file; ///< Which of the function's files; by default the costliest.
};

/// The whole file that holds a function, with the cost of each of its lines.
struct SourceListing {
    /// A line's total in a comparison, on the comparison's basis. The lines of a function share out
    /// the figure that the comparison gives that function.
    struct LineChange {
        double base = 0;
        double next = 0;
        bool significant = false; ///< The change of the line's function is.
    };
    struct Line {
        query::Cost self;
        query::Cost total;
        LineChange change;
        std::string function;
    };

    std::string function;
    std::string file;               ///< As recorded, or as a Java class implies it.
    std::vector<std::string> files; ///< All that hold lines of the function, the costliest first.
    std::optional<SourceText> text;
    std::string whyNoText; ///< Empty if there is text, or no folder to look in.
    std::map<std::int64_t, Line> lines;
    std::int64_t hottestLine = 0; ///< Of the function; in a comparison, the one that changed most.
    std::string unit;
    std::optional<analysis::Basis> basis; ///< Set in a comparison.
    std::vector<std::string> notes;       ///< What could make the figures mislead; a sentence each.
};

/// `Errc::NotFound`, with a sentence for the user, if the samples lead to no line of source.
Result<SourceListing> ask(const query::Dataset& data, const SourceQuestion& question,
                          const Context& context);

} // namespace spanfire::answers
