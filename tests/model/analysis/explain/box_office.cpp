#include "model/analysis/explain/box_office.h"

#include "model/analysis/dice.h"
#include "support/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace spanfire::test {
namespace {

/// Times are in milliseconds from the start.
class BoxOfficeSimulator {
public:
    explicit BoxOfficeSimulator(const BoxOffice& office)
        : office_(office), dice_(office.seed), rate_(between(8, 20)),
          lengthMs_(kProfileMs * (7 + dice_.below(6))), changeMs_(between(0.35, 0.55) * lengthMs_),
          endMs_(office.rollsBack ? (changeMs_ + lengthMs_) / 2 : kNever), size_(between(1, 2)) {
        const double noise = between(0.1, 0.3);
        for (auto& host : hosts_) {
            host.clockMs = between(-20, 20);
            for (int second = 0; second < lengthMs_ / 1000; ++second)
                host.slowness.push_back(dice_.factor(noise));
        }
        startPods("web", "nodejs", "1.4", 1);
        startPods("seats", "go", "0.9", 2);
        startPods("mailer", "python", "2.0", 1);
        startPods("booking", "java", "3.0", 3, 0, office.deploys ? changeMs_ : kNever);
        if (office.deploys)
            startPods("booking", "java", "3.1", 3, changeMs_, endMs_);
        if (office.rollsBack)
            startPods("booking", "java", "3.0", 3, endMs_);
    }

    BoxOfficeRecording run() && {
        for (double nowMs = 100; nowMs < lengthMs_ - 100;) {
            visit(nowMs);
            nowMs -= std::log(dice_.uniform()) * 1000 /
                     (rate_ * (has(MoreTraffic, nowMs) ? 1 + size_ : 1));
        }
        for (auto& pod : pods_)
            writeProfiles(pod);
        return {story_.batch(), kEpochNs + toNs(changeMs_)};
    }

private:
    using enum Twist;
    using Kind = data::SpanKind;

    static constexpr double kNever = 1e9;
    static constexpr double kProfileMs = 5000;
    static constexpr double kSampleMs = 10;
    static constexpr double kSampleBytes = 512 * 1024;

    struct Host {
        double clockMs = 0;
        std::vector<double> slowness; ///< By second.
    };
    struct Pod {
        std::string service;
        int number = 0;
        double fromMs = 0;
        double toMs = 0;
        int host = 0;
        Labels resource;
        double pauseMs = 0; ///< When it pauses once.
        /// By type and the profile's number.
        std::map<std::pair<std::string, int>, std::vector<SampleSpec>> samples;
    };
    /// A span that is open, and where its thread has got to.
    struct Work {
        Pod* pod = nullptr;
        SpanSpec span;
        double startMs = 0;
        double nowMs = 0;
        bool failed = false;
    };
    using Handler = void (BoxOfficeSimulator::*)(Work&);

    static std::int64_t toNs(double ms) { return static_cast<std::int64_t>(ms * kMs); }
    double between(double low, double high) { return low + (high - low) * dice_.uniform(); }

    bool has(Twist twist, double nowMs) const {
        return nowMs >= changeMs_ && nowMs < endMs_ &&
               std::ranges::count(office_.twists, twist) > 0;
    }
    bool has(Twist twist, const Work& work) const { return has(twist, work.startMs); }

    void startPods(const std::string& service, const std::string& language,
                   const std::string& version, int count, double fromMs = 0, double toMs = kNever) {
        const auto replicaSet = pods_.size();
        for (int number = 0; number < count; ++number)
            pods_.push_back(
                {service,
                 number,
                 fromMs,
                 toMs,
                 number,
                 {{"service.name", service},
                  {"service.version", version},
                  {"k8s.pod.name", fmt::format("{}-{}-{}", service, replicaSet, number)},
                  {"k8s.node.name", fmt::format("node-{}", number)},
                  {"telemetry.sdk.language", language}},
                 between(0, lengthMs_)});
    }

    Pod& podOf(std::string_view service, double nowMs) {
        std::vector<Pod*> ready;
        for (auto& pod : pods_)
            if (pod.service == service && nowMs >= pod.fromMs && nowMs < pod.toMs)
                ready.push_back(&pod);
        return *ready[dice_.below(ready.size())];
    }

    /// How long one must wait for what is taken for the first part of each period.
    static double waitFor(double nowMs, double takenMs, double periodMs) {
        return std::max(takenMs - std::fmod(nowMs, periodMs), 0.0);
    }

    /// When the pod notices what happens now.
    double awake(const Pod& pod, double nowMs) const {
        if (nowMs > pod.pauseMs && nowMs < pod.pauseMs + 250)
            return pod.pauseMs + 250;
        if (pod.service == "seats" && pod.number == 1 && has(ThrottledPod, nowMs))
            return nowMs + waitFor(nowMs, 160, 200);
        if (pod.service == "web" && has(BlockedEventLoop, nowMs))
            return nowMs + waitFor(nowMs, 150 * size_, 500);
        return nowMs;
    }

    double slowness(const Pod& pod, double nowMs) const {
        const auto& bySecond = hosts_[pod.host].slowness;
        double factor =
            bySecond[std::min(static_cast<std::size_t>(nowMs / 1000), bySecond.size() - 1)];
        if (pod.host == 0 && has(SlowHost, nowMs))
            factor *= 4 * size_;
        if (has(Hiccup, nowMs) && nowMs < changeMs_ + 1500)
            factor *= 3 * size_;
        if (has(BusySpell, nowMs) && nowMs < changeMs_ + 10'000)
            factor *= 1.5 * size_;
        if (has(ColdStart, nowMs) && pod.fromMs > 0)
            factor *= 1 + 4 * size_ * std::exp((pod.fromMs - nowMs) / 1500);
        return factor;
    }

    void sample(Pod& pod, const std::string& type, double nowMs, SampleSpec spec) {
        if (spec.value > 0)
            pod.samples[{type, static_cast<int>(nowMs / kProfileMs)}].push_back(std::move(spec));
    }

    std::int64_t sampledNs(double ms) { return toNs(dice_.poisson(ms / kSampleMs) * kSampleMs); }
    std::int64_t sampledBytes(double bytes) {
        return std::llround(dice_.poisson(bytes / kSampleBytes) * kSampleBytes);
    }

    /// On a slow host the same CPU time takes longer.
    void compute(Work& work, const std::string& stack, double ms) {
        ms *= dice_.factor(0.3);
        sample(*work.pod, "cpu", work.nowMs,
               {"java.lang.Thread.run;" + stack, sampledNs(ms), work.span.id, work.span.trace});
        work.nowMs = awake(*work.pod, work.nowMs + ms * slowness(*work.pod, work.nowMs));
    }

    Work open(const Work& parent, std::string name, Kind kind, Labels attributes = {}) {
        return {parent.pod,
                {.id = ++lastId_,
                 .parent = parent.span.id,
                 .name = std::move(name),
                 .trace = parent.span.trace,
                 .kind = kind,
                 .attributes = std::move(attributes)},
                parent.nowMs,
                parent.nowMs};
    }

    void close(Work& work, const std::string& error = {}) {
        work.failed |= !error.empty();
        work.span.startNs = toNs(work.startMs + hosts_[work.pod->host].clockMs);
        work.span.durationNs = toNs(work.nowMs - work.startMs);
        work.span.status = work.failed ? data::StatusCode::Error : data::StatusCode::Unset;
        story_.resource(work.pod->resource).span(work.span).statusMessage =
            story_.builder().intern(error);
    }

    /// A call to something that sends no spans. Returns whether it succeeded.
    bool await(Work& work, const std::string& name, Labels attributes, double ms,
               const std::string& error = {}) {
        auto call = open(work, name, Kind::Client, std::move(attributes));
        work.nowMs = call.nowMs = awake(*work.pod, call.nowMs + ms);
        close(call, error);
        work.nowMs += 0.1 * slowness(*work.pod, work.nowMs);
        return error.empty();
    }

    bool select(Work& work, const std::string& table, double ms, const std::string& error = {}) {
        return await(work, "SELECT tickets",
                     {{"db.system", "postgresql"},
                      {"db.namespace", table == "blocklist" ? "fraud" : "tickets"},
                      {"server.address", "db"},
                      {"db.statement",
                       fmt::format("SELECT * FROM {} WHERE id = {}", table, dice_.below(50))}},
                     ms * dice_.factor(0.6), error);
    }

    /// Every HTTP client span is named by its method alone.
    bool get(Work& work, const std::string& service, const std::string& route, Handler handler) {
        auto call = open(work, "GET", Kind::Client, {{"server.address", service}});
        auto answer = open(call, "GET " + route, Kind::Server, {{"http.route", route}});
        answer.pod = &podOf(service, work.nowMs);
        const bool delayed =
            service == "seats" && answer.pod->number == 0 && has(SlowNetwork, call);
        answer.startMs = answer.nowMs =
            awake(*answer.pod, call.nowMs + dice_.factor(0.5) + (delayed ? 50 * size_ : 0));
        (this->*handler)(answer);
        close(answer);
        call.failed = answer.failed;
        work.nowMs = call.nowMs = awake(*work.pod, answer.nowMs + dice_.factor(0.5));
        close(call);
        return !call.failed;
    }

    void seatMap(Work& work) {
        compute(work, "main.seatMap;main.parse", 2);
        const bool wave = has(ExpiryWave, work) && work.startMs < changeMs_ + 8000;
        const bool hit = !dice_.chance(has(CacheMisses, work) ? 0.95 : wave ? 0.3 : 0.12);
        work.span.attributes.emplace_back("cache.hit", hit ? "true" : "false");
        await(work, "GET", {{"db.system", "redis"}, {"server.address", "cache"}},
              dice_.factor(0.5));
        if (!hit)
            select(work, "layouts", 20 * size_);
        compute(work, "main.seatMap;main.draw", 6);
    }

    void holdSeat(Work& work) {
        compute(work, "main.hold;main.parse", 3);
        const bool deadlocks = has(Retries, work) && dice_.chance(0.3 * size_);
        work.failed = !select(work, "holds", 6, deadlocks ? "deadlock detected" : "");
    }

    void enterBooking(Work& work) {
        compute(work, "Auth.check", 3);
        if (has(Lock, work) || has(UnprofiledWait, work)) {
            const double waitMs = waitFor(work.nowMs, 100 * size_, 260);
            if (has(Lock, work))
                sample(*work.pod, "lock", work.nowMs, {"Auth.check;Rights.read", toNs(waitMs)});
            work.nowMs += waitMs;
        }
        sample(*work.pod, "alloc_space", work.nowMs, {"Auth.check", sampledBytes(3e5)});
        if (has(Garbage, work)) {
            sample(*work.pod, "alloc_space", work.nowMs, {"Audit.copy", sampledBytes(4e6 * size_)});
            sample(*work.pod, "cpu", work.nowMs, {"G1ConcurrentMark::mark", sampledNs(15 * size_)});
        }
        auto connect = open(work, "HikariDataSource.getConnection", Kind::Internal);
        connect.nowMs += 0.1 + (has(Pool, work) ? waitFor(work.nowMs, 200 * size_, 550) : 0);
        work.nowMs = connect.nowMs;
        close(connect);
    }

    void prices(Work& work) {
        enterBooking(work);
        select(work, "prices", has(SlowQuery, work) ? 50 * size_ : 6);
        auto pricing = open(work, "applyOffers", Kind::Internal);
        compute(pricing, "Prices.list;Offers.apply;java.util.HashMap.get", 8);
        if (has(CostlierCode, work))
            compute(pricing, "Prices.list;Offers.match;java.util.regex.Pattern.compile",
                    20 * size_);
        work.nowMs = pricing.nowMs;
        close(pricing);
    }

    void reviews(Work& work) {
        enterBooking(work);
        const bool fails = has(ErrorBurst, work) && work.startMs < changeMs_ + 6000;
        work.failed = !select(work, "reviews", 14, fails ? "column \"stars\" does not exist" : "");
        if (work.failed)
            story_.log(toNs(work.nowMs), fmt::format("cannot read reviews of {}", dice_.below(90)));
        work.nowMs += has(SlowLookup, work) ? 60 * size_ * dice_.factor(0.1) : 0;
        compute(work, "Reviews.list", 4);
    }

    void orders(Work& work) {
        enterBooking(work);
        select(work, "orders", 8);
        const bool flaky = std::ranges::count(office_.twists, FlakyQueryInALoop) > 0;
        const auto queries =
            has(QueryInALoop, work) || has(FlakyQueryInALoop, work) ? 8 + dice_.below(12) : 1;
        for (std::uint32_t at = 0; at < queries; ++at)
            work.failed |= !select(work, "items", queries > 1 ? 3 : 4,
                                   flaky && dice_.chance(0.02) ? "deadlock detected" : "");
        if (has(ExtraQuery, work) && dice_.chance(0.6))
            select(work, "blocklist", 40 * size_);
        const bool large = has(LargeTenant, work) && tenant_ == "opera";
        compute(work, "Orders.list;Orders.render", large ? 120 * size_ : 6);
    }

    void purchase(Work& work) {
        enterBooking(work);
        work.failed = true;
        for (int attempt = 0; attempt < 3 && work.failed; ++attempt)
            work.failed = !get(work, "seats", "/holds/{seat}", &BoxOfficeSimulator::holdSeat);
        const bool hangs = has(Timeouts, work) && dice_.chance(0.25 * size_);
        const double payMs = (has(SlowProvider, work) ? 100 * size_ : 25) * dice_.factor(0.3);
        work.failed |= !await(work, "GET", {{"server.address", "pay.example"}},
                              hangs ? between(500, 503) : payMs,
                              hangs                ? "context deadline exceeded"
                              : dice_.chance(0.01) ? "connection reset"
                                                   : "");
        auto send = open(work, "receipts publish", Kind::Producer, {{"messaging.system", "kafka"}});
        work.nowMs = send.nowMs += dice_.factor(0.3);
        close(send);
        send.nowMs +=
            5 * dice_.factor(0.5) + (has(QueueLag, send) ? (send.nowMs - changeMs_) / 8 : 0);
        auto mail = open(send, "receipts process", Kind::Consumer);
        mail.pod = &podOf("mailer", mail.nowMs);
        mail.nowMs += 12 * dice_.factor(0.3) * slowness(*mail.pod, mail.nowMs);
        close(mail);
    }

    void showPage(Work& work) {
        const double startMs = work.nowMs;
        double endMs = startMs;
        for (const auto& [service, route, handler] :
             {std::tuple("seats", "/maps/{show}", &BoxOfficeSimulator::seatMap),
              std::tuple("booking", "/prices/{show}", &BoxOfficeSimulator::prices),
              std::tuple("booking", "/reviews/{show}", &BoxOfficeSimulator::reviews)}) {
            work.nowMs = has(SerialCalls, work) ? endMs : startMs;
            work.failed |= !get(work, service, route, handler);
            endMs = std::max(endMs, work.nowMs);
        }
        work.nowMs = endMs;
    }

    void visit(double nowMs) {
        auto& pod = podOf("web", nowMs);
        tenant_ = std::array{"opera", "arena", "club", "cinema"}[dice_.below(4)];
        const double pick = dice_.uniform() * (has(OtherRoutes, nowMs) ? 3 : 1);
        const std::string route = pick < 0.4 ? "/shows/:id" : pick < 0.7 ? "/orders" : "/buy";
        const Work visitor{&pod, {.trace = ++lastId_}, nowMs, awake(pod, nowMs)};
        auto work = open(visitor, "GET " + route, Kind::Server,
                         {{"http.route", route},
                          {"tenant", tenant_},
                          {"user.id", std::to_string(dice_.below(300))}});
        compute(work, "app.route", 2);
        auto check = open(work, "middleware - checkContract", Kind::Internal);
        compute(check, "app.checkContract",
                has(SlowTenant, work) && tenant_ == "club" ? 20 * size_ : 0.2);
        work.nowMs = check.nowMs;
        close(check);
        if (route == "/orders")
            work.failed = !get(work, "booking", "/orders", &BoxOfficeSimulator::orders);
        else if (route == "/buy")
            work.failed = !get(work, "booking", "/purchase", &BoxOfficeSimulator::purchase);
        else
            showPage(work);
        compute(work, "app.render", 4);
        close(work);
    }

    void writeProfiles(Pod& pod) {
        story_.resource(pod.resource);
        for (int at = 0; at * kProfileMs < lengthMs_ && pod.service != "mailer"; ++at) {
            const double fromMs = std::max(at * kProfileMs, pod.fromMs);
            const double toMs = std::min((at + 1) * kProfileMs, pod.toMs);
            if (fromMs >= toMs)
                continue;
            const double changedMs = std::max(toMs - std::max(fromMs, changeMs_), 0.0);
            sample(pod, "cpu", fromMs, {"app.flushMetrics", sampledNs((toMs - fromMs) / 100)});
            if (pod.service == "web" && has(BlockedEventLoop, toMs - 1))
                sample(pod, "cpu", fromMs, {"app.sortSitemap", sampledNs(0.3 * size_ * changedMs)});
            ProfileSpec spec{.startNs = toNs(fromMs), .durationNs = toNs(toMs - fromMs)};
            story_.profile(pod.samples[{"cpu", at}], spec);
            if (pod.service == "booking")
                writeJavaProfiles(pod, at, spec, toMs);
        }
    }

    void writeJavaProfiles(Pod& pod, int at, ProfileSpec spec, double nowMs) {
        const double leakingMs = has(Leak, nowMs) ? nowMs - changeMs_ : 0;
        if (std::ranges::count(office_.twists, Lock) > 0) {
            spec.type = "lock";
            sample(pod, "lock", nowMs - 1, {"Log.write", sampledNs(20) + kMs});
            story_.profile(pod.samples[{"lock", at}], spec);
        }
        spec.type = "alloc_space";
        spec.unit = "bytes";
        story_.profile(pod.samples[{"alloc_space", at}], spec).types[0].temporality =
            data::Temporality::Delta;
        story_.profile(
            {{"Prices.load", sampledBytes(2e7)},
             {"Orders.list;Orders.render", sampledBytes(4e6 * dice_.factor(0.8))},
             {"Prices.list;Previews.keep", sampledBytes(1500 * size_ * leakingMs)}},
            {.type = "inuse_space", .unit = "bytes", .startNs = toNs(nowMs), .durationNs = 0});
        for (int second = 0; second < 5; ++second)
            story_.metric(toNs(nowMs - 1000 * second), "db.client.connections.pending_requests",
                          has(Pool, nowMs - 1000 * second) ? 5 + dice_.poisson(3) : 0);
    }

    BoxOffice office_;
    Dice dice_;
    double rate_; ///< Visits a second.
    double lengthMs_;
    double changeMs_;
    double endMs_;
    double size_; ///< Of the twists, from 1 to 2.
    std::array<Host, 3> hosts_;
    std::vector<Pod> pods_;
    Story story_;
    std::uint64_t lastId_ = 0;
    std::string tenant_; ///< Of the visit under way.
};

} // namespace

BoxOfficeRecording record(const BoxOffice& office) {
    return BoxOfficeSimulator(office).run();
}

} // namespace spanfire::test
