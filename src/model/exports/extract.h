#pragma once

#include "model/data/batch.h"
#include "model/exports/exports.h"
#include "model/query/samples/samples.h"

namespace spanfire::exports {

enum class Readings {
    Each,     ///< Every snapshot and cumulative reading in the time range, as it was stored.
    Combined, ///< As the views combine them, so that the values can simply be added.
};

enum class LinkIds {
    AsStored,
    Completed, ///< With the trace id of their span, where a label gave none.
};

/// The selected rows as profiles of their own: of the selection's type, else of every type. Adopted
/// resources become stated ones, and hidden frames are gone. Fails if no row is selected.
Result<data::Batch> extractProfiles(const Request& request, Readings readings,
                                    LinkIds links = LinkIds::AsStored);

/// The selected spans with their descendants, depth first.
Result<std::vector<data::Span>> extractSpans(const Request& request);

/// The selected records of all four signals, of which there may be none.
Result<data::Batch> extractEverything(const Request& request, LinkIds links = LinkIds::AsStored);

/// The selected samples with their tree. Fails, with the reason, if there are none.
Result<query::SampleSet> extractTree(const Request& request,
                                     const query::SampleOptions& options = {});

/// " | --span 1a5a4a51599b8caa"; empty if nothing is selected.
std::string captionFlagsOf(const query::Selection& selection);
/// "cpu: 290 ms in 29 samples", with the selection's flags and its caveats in brief.
std::string captionOf(const Request& request, const query::SampleSet& samples);

} // namespace spanfire::exports
