#pragma once

#include "simulation.h"

namespace spanfire::load {

/// The right answers, added up as the windows are made.
class Truth {
public:
    void add(const Window& window);
    /// The totals, the five functions with the most self time, the costs of ten spans, and the CPU
    /// time in the first second. A function's total counts a sample once.
    std::string json(const Simulation& simulation) const;

private:
    std::vector<std::int64_t> cpuByStack_;
    std::vector<Span> checkedSpans_; ///< One of each window.
    std::size_t samples_ = 0;
    std::size_t spans_ = 0;
    std::size_t traces_ = 0;
    std::int64_t firstSecondNs_ = 0;
};

} // namespace spanfire::load
