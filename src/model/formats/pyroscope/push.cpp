#include "model/formats/pyroscope/push.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/building.h"
#include "model/formats/io/fields.h"
#include "model/formats/io/refusal.h"
#include "model/formats/pprof/go_types.h"
#include "model/formats/pprof/pprof.h"
#include "model/formats/pyroscope/origin.h"

namespace spanfire::formats::pyroscope {
namespace {

struct Series {
    Labels labels;
    std::string name;         ///< Of the kind of profile: "process_cpu", "memory", "mutex", ...
    bool differenced = false; ///< The sender has taken each counter's last reading off.
    std::vector<Message> profiles;
};

void addLabel(Series& series, const Message& pair) {
    std::string_view name;
    std::string_view value;
    for (Fields f(pair); f.next();)
        if (f.is(1, "name"))
            name = f.text();
        else if (f.is(2, "value"))
            value = f.text();
    // Labels that start with two underscores instruct the server, but a session is a process.
    const bool isInstruction = name.starts_with("__") && name != "__session_id__";
    if (name == "__name__")
        series.name = value;
    else if (name == "__delta__") // It asks whether the server should take differences.
        series.differenced = value == "false";
    else if (!isInstruction && !name.empty() && !value.empty())
        series.labels.emplace_back(name, value);
}

Series readSeries(const Message& message) {
    Series series;
    for (Fields f(message); f.next();)
        if (f.is(1, "labels"))
            addLabel(series, f.message());
        else if (f.is(2, "samples"))
            series.profiles.push_back(f.message());
    return series;
}

/// The SDKs for Python and Ruby add up the samples of a stack and send only their time. Without a
/// count, a row of 30 samples would pass for one.
void addSampleCounts(data::Profile& profile, data::DictionaryBuilder& builder) {
    if (profile.types.size() != 1 || builder.dictionary()[profile.types[0].type] != "cpu" ||
        profile.period <= 1 || profile.periodType.unit != profile.types[0].unit)
        return;
    auto counts = profile.samples.values[0];
    for (auto& value : counts) {
        if (value % profile.period != 0)
            return;
        value /= profile.period;
    }
    profile.types.insert(profile.types.begin(), {builder.intern("samples"), builder.intern("count"),
                                                 profile.types[0].temporality});
    profile.samples.values.insert(profile.samples.values.begin(), std::move(counts));
}

class PushDecoder {
public:
    explicit PushDecoder(std::size_t limitBytes) : allowanceBytes_(limitBytes) {}

    data::Batch decode(const Message& request) {
        for (Fields f(request); f.next();)
            if (f.is(1, "series"))
                addSeries(readSeries(f.message()));
        if (batch_.profiles.empty() && batch_.rejected > 0)
            malformed("{}", batch_.warnings.front());
        batch_.dictionary = builder_.dictionary();
        return std::move(batch_);
    }

private:
    void addSeries(const Series& series) {
        const auto origin = originOf(series.labels, builder_);
        for (const auto& message : series.profiles)
            readOrReject(batch_, "profile", ++profiles_, [&] {
                auto profile = readProfile(message);
                std::tie(profile.resource, profile.scope) = origin;
                if (profile.timeNs == 0)
                    profile.timeNs = nowNs() - profile.durationNs;
                pprof::describeGoCounters(profile, series.name, series.differenced, builder_);
                addSampleCounts(profile, builder_);
                batch_.profiles.push_back(std::move(profile));
            });
    }

    data::Profile readProfile(const Message& message) {
        std::string bytes;
        for (Fields f(message); f.next();)
            if (f.is(1, "rawProfile"))
                bytes = f.bytes();
        if (bytes.empty())
            invalidRecord("it has no bytes; expected a pprof file in rawProfile");
        try {
            return pprof::decodeEmbedded(bytes, pprof::Dialect::Standard, builder_,
                                         allowanceBytes_);
        } catch (Refusal& refusal) {
            if (refusal.error.code != Errc::TooLarge)
                refusal.kind = Refusal::Kind::Invalid;
            throw;
        }
    }

    data::DictionaryBuilder builder_;
    data::Batch batch_{.source = {.format = "pprof"}};
    std::size_t allowanceBytes_;
    std::uint64_t profiles_ = 0;
};

} // namespace

Result<data::Batch> decodePush(otlp::Encoding encoding, std::string_view bytes,
                               std::size_t limitBytes) {
    return guarded([&] {
        if (encoding == otlp::Encoding::Protobuf)
            return PushDecoder(limitBytes).decode({.bytes = bytes});
        JsonParser parser;
        const auto root = parser.parse(trim(bytes).empty() ? "{}" : bytes);
        // Unknown keys are ignored, so without this a body sent to the wrong path would vanish.
        if (!root.is(Json::Kind::Object) || (!root.members().empty() && !root["series"]))
            malformed("expected a JSON object with the key series");
        return PushDecoder(limitBytes).decode({.json = root});
    });
}

} // namespace spanfire::formats::pyroscope
