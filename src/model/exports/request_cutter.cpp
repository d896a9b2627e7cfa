#include "model/exports/request_cutter.h"

#include "model/exports/otlp_common.h"
#include "model/exports/otlp_json.h"
#include "model/exports/otlp_messages.h"
#include "model/exports/profile_parts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spanfire::exports {
namespace {

using formats::otlp::Signal;

/// The share of the limit that a request aims for. Aiming at all of it would often mean encoding
/// twice.
constexpr double kAimedShare = 0.9;
/// No sample's value takes fewer bytes, so a profile that is far too large is never encoded.
constexpr std::size_t kLeastValueBytes = 5;

} // namespace

RequestCutter::RequestCutter(Signal signal, formats::otlp::Encoding encoding, data::Batch& batch,
                             bool approximate)
    : signal_(signal), encoding_(encoding), approximate_(approximate),
      batch_{.dictionary = batch.dictionary},
      bytesPerWeight_(signal == Signal::Profiles ? 16 : 256) {
    if (signal == Signal::Traces)
        batch_.spans.swap(batch.spans);
    else if (signal == Signal::Profiles)
        batch_.profiles.swap(batch.profiles);
    else if (signal == Signal::Logs)
        batch_.logs.swap(batch.logs);
    else
        batch_.metrics.swap(batch.metrics);
    remaining_ = recordsIn(size());
}

void RequestCutter::fitPyroscope(PyroscopeFitter& fitter) {
    if (std::exchange(isForPyroscope_, true))
        return;
    batch_.profiles.erase(batch_.profiles.begin(),
                          batch_.profiles.begin() + std::exchange(first_, 0));
    front_.reset();
    fitter.fit(batch_, notes_);
    remaining_ = recordsIn(size());
}

std::size_t RequestCutter::size() const {
    return batch_.spans.size() + batch_.profiles.size() + batch_.logs.size() +
           batch_.metrics.size();
}

std::size_t RequestCutter::weightOf(std::size_t at) const {
    if (signal_ != Signal::Profiles)
        return 1;
    return 1 + batch_.profiles[at].samples.size() * batch_.profiles[at].types.size();
}

std::int64_t RequestCutter::recordsIn(std::size_t count) const {
    if (signal_ != Signal::Profiles)
        return static_cast<std::int64_t>(count);
    std::int64_t samples = 0;
    for (const auto& profile : std::span(batch_.profiles).subspan(first_, count))
        samples += std::ssize(profile.samples);
    return samples;
}

bool RequestCutter::firstIsDivisible() const {
    if (signal_ != Signal::Profiles)
        return false;
    const auto& profile = batch_.profiles[first_];
    return profile.samples.size() > 1 || !profile.payload.empty();
}

void RequestCutter::divideFirst(double timesTooLarge) {
    auto& whole = batch_.profiles[first_];
    if (!whole.payload.empty()) {
        whole.payload = std::string();
        whole.payloadFormat = {};
        notes_.insert("left out the original payload of a profile that did not fit in one request");
        return;
    }
    std::vector<std::uint32_t> rows(whole.samples.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto count =
        std::clamp<std::size_t>(std::ceil(timesTooLarge / kAimedShare), 2, rows.size());
    std::vector<data::Profile> parts;
    parts.reserve(count);
    for (std::size_t part = 0; part < count; ++part)
        parts.push_back(partOf(whole, {rows.data() + part * rows.size() / count,
                                       rows.data() + (part + 1) * rows.size() / count}));
    auto& profiles = batch_.profiles;
    profiles.insert(profiles.erase(profiles.begin() + first_), std::move_iterator(parts.begin()),
                    std::move_iterator(parts.end()));
}

Result<std::string> RequestCutter::encode(std::size_t count) {
    const auto bytesOf = [&](const auto& message) {
        return encoding_ == formats::otlp::Encoding::Json ? toOtlpJson(message)
                                                          : serialized(message);
    };
    const auto slice = [&](const auto& records) {
        return std::span(records).subspan(first_, count);
    };
    if (signal_ == Signal::Traces)
        return bytesOf(tracesMessage(batch_.dictionary, slice(batch_.spans)));
    if (signal_ == Signal::Logs)
        return bytesOf(logsMessage(batch_.dictionary, slice(batch_.logs)));
    if (signal_ == Signal::Metrics)
        return bytesOf(metricsMessage(batch_.dictionary, slice(batch_.metrics)));
    std::set<std::string> dropped;
    auto bytes =
        bytesOf(profilesMessage(batch_.dictionary, slice(batch_.profiles), approximate_, dropped));
    for (const auto& each : dropped)
        notes_.insert("left out what OTLP Profiles cannot hold: " + each);
    return bytes;
}

Result<const OtlpRequest*> RequestCutter::front(std::size_t limitBytes) {
    const auto limit = static_cast<double>(std::max<std::size_t>(limitBytes, 1));
    while (!front_ || (front_->divisible && front_->body.size() > limitBytes)) {
        if (front_ && frontCount_ == 1)
            divideFirst(static_cast<double>(front_->body.size()) / limit);
        front_.reset();
        if (const auto least = weightOf(first_) * kLeastValueBytes;
            least > limitBytes && firstIsDivisible()) {
            divideFirst(static_cast<double>(least) / limit);
            continue;
        }
        std::size_t weight = weightOf(first_);
        for (frontCount_ = 1; !isForPyroscope_ && first_ + frontCount_ < size(); ++frontCount_) {
            const auto more = weight + weightOf(first_ + frontCount_);
            if (static_cast<double>(more) * bytesPerWeight_ > kAimedShare * limit)
                break;
            weight = more;
        }
        auto body = encode(frontCount_);
        SPANFIRE_TRY(body);
        bytesPerWeight_ = static_cast<double>(body->size()) / static_cast<double>(weight);
        front_ = {*std::move(body), recordsIn(frontCount_), frontCount_ > 1 || firstIsDivisible()};
    }
    return &*front_;
}

void RequestCutter::pop() {
    remaining_ -= front_.value().records;
    first_ += frontCount_;
    front_.reset();
}

} // namespace spanfire::exports
