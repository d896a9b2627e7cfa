#pragma once

#include "model/data/batch.h"
#include "model/exports/pyroscope_fitter.h"
#include "model/formats/otlp/request.h"

#include <optional>
#include <set>
#include <string>

namespace spanfire::exports {

struct OtlpRequest {
    std::string body;
    std::int64_t records = 0; ///< Spans, samples, log records or data points.
    bool divisible = false;   ///< A lower limit would give a smaller one.
};

/// Cuts one signal of a batch into OTLP export requests, one at a time, so that the size limit can
/// be lowered between requests. A profile is cut only if it does not fit by itself.
class RequestCutter {
public:
    /// Takes that signal's records out of the batch. Profiles that are `approximate` say so.
    RequestCutter(formats::otlp::Signal signal, formats::otlp::Encoding encoding,
                  data::Batch& batch, bool approximate = false);

    /// Reshapes the profiles, once. Each then goes alone, since Pyroscope may store a part of a
    /// request that fails, and a second attempt would count that part twice.
    void fitPyroscope(PyroscopeFitter& fitter);

    bool done() const { return first_ == size(); }
    /// How many records have not been popped yet.
    std::int64_t remaining() const { return remaining_; }

    /// The first request; the same again as long as it fits. It is larger than the limit only if it
    /// is not divisible, and lasts until the next call.
    Result<const OtlpRequest*> front(std::size_t limitBytes);
    /// Moves past the records of `front`.
    void pop();

    /// What the requests so far could not hold, as sentences.
    const std::set<std::string>& notes() const { return notes_; }

private:
    std::size_t size() const;
    std::size_t weightOf(std::size_t at) const;
    std::int64_t recordsIn(std::size_t count) const;
    bool firstIsDivisible() const;
    void divideFirst(double timesTooLarge);
    Result<std::string> encode(std::size_t count);

    formats::otlp::Signal signal_;
    formats::otlp::Encoding encoding_;
    bool approximate_;
    bool isForPyroscope_ = false;
    data::Batch batch_;
    std::size_t first_ = 0;
    std::int64_t remaining_ = 0;
    double bytesPerWeight_; ///< Measured on the latest request.
    std::optional<OtlpRequest> front_;
    std::size_t frontCount_ = 0;
    std::set<std::string> notes_;
};

} // namespace spanfire::exports
