#include "simulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace spanfire::load {
namespace {

constexpr std::size_t kOwnFunctions = 3500;     ///< Of each service.
constexpr std::size_t kLibraryFunctions = 3000; ///< Of each of the two languages.
constexpr std::size_t kLocationsPerFunction = 3;
constexpr std::size_t kTrunkDepth = 12;
constexpr double kMostStacks = 500'000;

constexpr std::array kAreas{"accounts", "audit",   "baskets", "delivery", "exports",  "identity",
                            "invoices", "listing", "offers",  "reviews",  "sessions", "stock"};
constexpr std::array kThings{"Address", "Bundle", "Coupon", "Draft",   "Entry",  "Filter",
                             "Gateway", "Ledger", "Parcel", "Receipt", "Ticket", "Voucher"};
constexpr std::array kRoles{"Assembler",  "Controller", "Formatter", "Interpreter",
                            "Normalizer", "Publisher",  "Scheduler", "Translator"};
constexpr std::array kVerbs{"assemble", "check",   "collect", "convert", "describe",
                            "estimate", "prepare", "publish", "refresh", "resolve"};

} // namespace

Simulation::Simulation(std::uint64_t seed, std::size_t totalSamples)
    : random_(seed), novelty_(std::min(0.1, kMostStacks / static_cast<double>(totalSamples))) {
    for (std::size_t service = 0; service < kServices.size(); ++service)
        addFunctions(kServices[service], service % 2 == 1, kOwnFunctions);
    addFunctions("gokit", false, kLibraryFunctions);
    addFunctions("javakit", true, kLibraryFunctions);
    for (std::uint32_t function = 0; function < functions_.size(); ++function)
        for (std::size_t site = 0; site < kLocationsPerFunction; ++site) {
            auto& location = locations_.emplace_back(
                Location{{function}, 10 + static_cast<int>(locations_.size() % 400)});
            if (function % 100 != 0 && chance() < 0.12)
                location.functions = {function - 1, function};
        }
    for (std::size_t service = 0; service < kServices.size(); ++service) {
        const auto main =
            static_cast<std::uint32_t>(service * kOwnFunctions * kLocationsPerFunction);
        const auto trunk = extended(service, {main}, kTrunkDepth);
        for (auto& pool : pools_[service]) {
            auto handler = trunk;
            handler.push_back(anyLocationOf(service));
            pool.push_back(static_cast<std::uint32_t>(stacks_.size()));
            knownStacks_.insert(stacks_.emplace_back(extended(service, handler, 30 + below(51))));
        }
    }
}

std::size_t Simulation::zipf(std::size_t count) {
    const auto rank = static_cast<std::size_t>(std::pow(static_cast<double>(count + 1), chance()));
    return std::min(rank, count) - 1;
}

void Simulation::addFunctions(const std::string& module, bool isJava, std::size_t count) {
    std::vector<std::size_t> names(kAreas.size() * kThings.size() * kRoles.size() * kVerbs.size());
    std::iota(names.begin(), names.end(), 0);
    for (std::size_t at = 0; at < count; ++at) {
        std::swap(names[at], names[at + below(names.size() - at)]);
        auto next = [rest = names[at]](const auto& words) mutable {
            return words[std::exchange(rest, rest / words.size()) % words.size()];
        };
        const std::string area = next(kAreas);
        const std::string thing = next(kThings);
        const std::string type = thing + next(kRoles);
        const std::string method = next(kVerbs) + std::string(kThings[below(kThings.size())]);
        if (isJava)
            functions_.push_back(
                {fmt::format("com.example.{}.internal.{}.Default{}.{}", module, area, type, method),
                 fmt::format("com/example/{}/internal/{}/{}.java", module, area, type)});
        else
            functions_.push_back(
                {fmt::format("example.com/{}/internal/{}.(*{}).{}", module, area, type, method),
                 fmt::format("example.com/{}/internal/{}/{}.go", module, area, type)});
    }
}

/// In the service's own code, or in the libraries of its language.
std::uint32_t Simulation::anyLocationOf(std::size_t service) {
    const bool isOwn = chance() < 0.5;
    const auto first = isOwn ? service * kOwnFunctions
                             : kServices.size() * kOwnFunctions + service % 2 * kLibraryFunctions;
    const auto count = isOwn ? kOwnFunctions : kLibraryFunctions;
    const auto function = first + (chance() < 0.4 ? zipf(count) : below(count));
    return static_cast<std::uint32_t>(function * kLocationsPerFunction +
                                      below(kLocationsPerFunction));
}

/// Follows the call graph, in which each location has a few callees, and now and then recurses.
Stack Simulation::extended(std::size_t service, Stack stack, std::size_t depth) {
    while (stack.size() < depth) {
        if (stack.size() > kTrunkDepth + 2 && chance() < 0.02) {
            const auto cycle = 1 + below(3);
            for (auto frames = cycle * (1 + below(4)); frames > 0; --frames)
                stack.push_back(stack[stack.size() - cycle]);
            continue;
        }
        const auto [callees, isNew] = callees_.try_emplace({service, stack.back()});
        if (isNew)
            std::ranges::generate(callees->second, [&] { return anyLocationOf(service); });
        stack.push_back(callees->second[zipf(callees->second.size())]);
    }
    stack.resize(depth);
    return stack;
}

/// Mostly a popular stack of the operation, and otherwise a new branch of one. The later version
/// spends more of its first operation in one of them.
std::uint32_t Simulation::stackOf(Process process, std::size_t operation) {
    auto& pool = pools_[process.service][operation];
    if (chance() >= novelty_) {
        const bool regressed = process.version == 1 && operation == 0 && chance() < 0.3;
        return pool[regressed ? std::min<std::size_t>(5, pool.size() - 1) : zipf(pool.size())];
    }
    const auto aFew = [&] { return static_cast<std::size_t>(-7 * std::log(1 - chance())); };
    for (;;) {
        auto stack = stacks_[pool[below(pool.size())]];
        stack.resize(std::max(kTrunkDepth + 1, stack.size() - std::min(aFew(), stack.size())));
        const auto depth = std::clamp<std::size_t>(stack.size() + 1 + aFew(), 20, 120);
        stack = extended(process.service, std::move(stack), depth);
        if (knownStacks_.insert(stack).second) {
            stacks_.push_back(std::move(stack));
            return pool.emplace_back(static_cast<std::uint32_t>(stacks_.size() - 1));
        }
    }
}

void Simulation::addSample(Window& window, Process process, std::size_t operation,
                           std::int64_t timeNs) {
    const auto jitterNs = (static_cast<std::int64_t>(below(256)) - 128) * 1000;
    window.samples.push_back({process, stackOf(process, operation), kPeriodNs + jitterNs, timeNs});
}

/// Adds the span with `size` - 1 descendants. It works first, and then calls them one by one.
// NOLINTNEXTLINE(misc-no-recursion): a trace has at most 16 spans.
const Span& Simulation::addSpan(Window& window, Span span, std::size_t size,
                                std::vector<int>& sampleCounts) {
    const auto operation = zipf(kOperations);
    const auto* area = kAreas[operation % kAreas.size()];
    const auto* verb = kVerbs[operation % kVerbs.size()];
    span.id = SpanId{random_() | 1};
    span.name = fmt::format("{}.{}/{}", kServices[span.process.service], area, verb);
    span.route = fmt::format("/api/{}/{}", area, verb);
    const auto samples = sampleCounts.back();
    sampleCounts.pop_back();
    span.endNs = span.startNs + samples * kPeriodNs + 100'000 + std::int64_t(below(900'000));
    for (--size; size > 0;) {
        const auto part = 1 + below(size);
        auto callee = span.process;
        callee.service = chance() < 0.4 ? below(kServices.size()) : callee.service;
        const auto& child = addSpan(
            window,
            {.trace = span.trace, .parent = span.id, .process = callee, .startNs = span.endNs},
            part, sampleCounts);
        span.endNs = child.endNs + std::int64_t(below(1 << 18));
        span.cpuWithDescendantsNs += child.cpuWithDescendantsNs;
        size -= part;
    }
    auto& added = window.spans.emplace_back(std::move(span));
    for (int tick = 0; tick < samples; ++tick) {
        addSample(window, added.process, operation,
                  added.startNs + tick * kPeriodNs + std::int64_t(below(1 << 16)));
        window.samples.back().span = &added;
        added.ownCpuNs += window.samples.back().cpuNs;
    }
    added.cpuWithDescendantsNs += added.ownCpuNs;
    return added;
}

Window Simulation::next(std::size_t samples) {
    std::vector<std::size_t> traceSizes(std::max<std::size_t>(samples / 100, 1));
    std::ranges::generate(traceSizes, [&] { return 4 + below(13); });
    const auto spans = std::reduce(traceSizes.begin(), traceSizes.end());

    // A span's share of the samples is log-normal.
    std::vector<double> weightUpTo(spans);
    for (double sum = 0; auto& weight : weightUpTo) {
        const double radius = std::sqrt(-2 * std::log(1 - chance()));
        weight = sum += std::exp(radius * std::cos(2 * std::numbers::pi * chance()));
    }
    std::vector<int> sampleCounts(spans);
    for (std::size_t left = samples * 4 / 5; left > 0; --left)
        ++sampleCounts[std::ranges::lower_bound(weightUpTo, chance() * weightUpTo.back()) -
                       weightUpTo.begin()];

    Window window;
    window.spans.reserve(spans); // Samples point to them.
    const auto anyTimeNs = [&] { return windowStartNs_ + std::int64_t(below(kWindowNs)); };
    for (const auto size : traceSizes)
        addSpan(window,
                {.trace = {random_(), random_()},
                 .process = {0, below(kVersions.size())},
                 .startNs = anyTimeNs()},
                size, sampleCounts);
    while (window.samples.size() < samples) {
        const Process process{below(kServices.size()), below(kVersions.size())};
        addSample(window, process, kOperations, anyTimeNs());
    }
    std::ranges::sort(window.samples, {}, &Sample::timeNs);
    windowStartNs_ += kWindowNs;
    return window;
}

} // namespace spanfire::load
