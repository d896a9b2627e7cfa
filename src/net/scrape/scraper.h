#pragma once

#include "model/reception/settings.h"
#include "net/otlp/intake.h"

#include <memory>
#include <vector>

namespace spanfire::net {

/// Reads the pprof pages of Go servers into the intake, again and again. CPU profiles follow each
/// other without a pause; heap, goroutines, mutex and block are read once an interval. Each target
/// has threads of its own, so one that is down or slow delays no other.
class Scraper {
public:
    /// The intake must outlive the scraper, and stay open until it has finished.
    Scraper(const reception::Settings& settings, Intake& intake);
    ~Scraper();

    /// Stores the CPU profiles that are under way and a last reading of the other pages, as far as
    /// they come within a second, and then stops.
    void finish();

    /// Any thread may ask.
    std::vector<reception::ScrapeStatus> status() const;

private:
    class Job;
    std::vector<std::unique_ptr<Job>> jobs_;
};

} // namespace spanfire::net
