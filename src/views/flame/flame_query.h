#pragma once

#include "model/answers/sample_summary.h"
#include "model/layout/flame_packages.h"
#include "views/flame/flame_picture.h"
#include "views/state/app_state.h"
#include "views/widgets/empty_state.h"

#include <memory>
#include <optional>

namespace spanfire::views {

/// What the flame graph and the function table say above the samples that they show.
using answers::SampleSummary;

/// "290 ms cpu, 29 samples"
QString totalText(const SampleSummary& summary);
/// The caveats in a few words each, and in full.
QStringList briefCaveats(const SampleSummary& summary);
QString caveatTooltip(const SampleSummary& summary);

/// As `answers::summarize`, but it has an `emptyReason` whenever there is nothing to draw.
Result<SampleSummary> summarizeForView(const query::Dataset& data,
                                       const query::Selection& selection,
                                       const query::SampleSet& samples, std::stop_token stop);

/// Says in Details how to record profiles that link to spans.
void showSetupHelp(AppState& state);

/// Shows the reason with its offers, or the error with a way out of it.
void showEmptyReason(ContentOrReason& panel, AppState& state, const query::EmptyReason& reason);
void showQueryError(ContentOrReason& panel, AppState& state, const Error& error);

enum class FlameMode { HeaviestLeft, Sandwich };

struct FlameRequest {
    query::Selection selection;
    FlameMode mode = FlameMode::HeaviestLeft;
    layout::FlameShape shape; ///< A sandwich takes only its `foldRecursion`.
    std::string function;     ///< In the middle of a sandwich; else the one with most self cost.
};

struct FlameAnswer {
    /// For data that has spans and no profiles: what the summary and the graphs are of.
    DatasetPtr spanProfile;
    SampleSummary summary;
    std::shared_ptr<const layout::FlameLayout> graph;
    std::vector<layout::FlamePackage> packages;         ///< Of `graph`.
    std::shared_ptr<const layout::FlameLayout> callers; ///< Of a sandwich.
    std::string function;
    std::string obstacle;    ///< Why the samples cannot be shown in this mode.
    bool offersPool = false; ///< One span is selected, and its samples are few.

    /// Of `graph`. The dataset is the one that was asked.
    FlamePicture picture(const DatasetPtr& data) const;
};

Result<FlameAnswer> answerFlame(const query::Dataset& data, const FlameRequest& request,
                                std::stop_token stop);

} // namespace spanfire::views
