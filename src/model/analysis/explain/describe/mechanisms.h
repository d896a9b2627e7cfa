#pragma once

#include "model/analysis/explain/describe/wording.h"
#include "model/analysis/explain/detect/incidents.h"

namespace spanfire::analysis::diagnosis {

/// How an incident broke, in words.
struct Account {
    std::string headline; ///< "shop uses more CPU"
    std::string evidence; ///< Sentences with figures.
    std::string nextStep;
};

/// Each also fills in the finding's cause and what it blames. `requests` is how many of the
/// service's the incident's figures are divided by; `diff` may be null.
Account accountOfProcess(const Measurements& measured, const Incident& incident, double requests,
                         const Diff* diff, Finding& finding);
Account accountOfLeak(const Measurements& measured, const Incident& incident, Finding& finding);
Account accountOfCalls(const Measurements& measured, const Incident& incident, Finding& finding);
Account accountOfFailures(const Measurements& measured, const Incident& incident, Finding& finding);

/// The duration at which a call's slow or failed spans end alike, if they do.
std::optional<double> timeoutOf(const Measurements& measured, const Shift& shift);

} // namespace spanfire::analysis::diagnosis
