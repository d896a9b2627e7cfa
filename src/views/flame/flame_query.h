#pragma once

#include "model/layout/flame_layout.h"
#include "model/query/samples/caveats.h"
#include "model/query/selection/empty_reason.h"
#include "views/state/app_state.h"
#include "views/widgets/empty_state.h"

#include <memory>
#include <optional>

namespace spanfire::views {

/// What the flame graph and the function table say above the samples that they show.
struct SampleSummary {
    query::SampleType type;
    query::Cost total;
    std::int64_t whole = 0;  ///< What shares are of.
    bool ofDiffBase = false; ///< That is the base of a saved diff.
    query::Kind kind = query::Kind::Delta;
    std::string combination;
    bool approximate = false;
    std::vector<query::Caveat> caveats;
    std::optional<query::EmptyReason> empty; ///< Set if there is nothing to show.

    /// "290 ms cpu, 29 samples"
    QString text() const;
    /// The caveats in a few words each, and in full.
    QStringList briefCaveats() const;
    QString caveatTooltip() const;
};

Result<SampleSummary> summarize(const query::Dataset& data, const query::Selection& selection,
                                const query::SampleSet& samples, std::stop_token stop);

/// Shows the reason with its offers, or the error with a way out of it.
void showEmptyReason(ContentOrReason& panel, AppState& state, const query::EmptyReason& reason);
void showQueryError(ContentOrReason& panel, AppState& state, const Error& error);

enum class FlameMode { TimeOrder, HeaviestLeft, Sandwich };

struct FlameRequest {
    query::Selection selection;
    FlameMode mode = FlameMode::HeaviestLeft;
    bool inverted = false;
    bool foldRecursion = false;
    std::string function; ///< In the middle of a sandwich; else the one with most self cost.
};

struct FlameAnswer {
    SampleSummary summary;
    std::shared_ptr<const layout::FlameLayout> graph;
    std::shared_ptr<const layout::FlameLayout> callers; ///< Of a sandwich.
    std::string function;
    std::string obstacle;    ///< Why the samples cannot be shown in this mode.
    bool offersPool = false; ///< One span is selected, and its samples are few.
};

Result<FlameAnswer> answerFlame(const query::Dataset& data, const FlameRequest& request,
                                std::stop_token stop);

} // namespace spanfire::views
