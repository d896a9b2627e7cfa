#include "model/formats/speedscope/speedscope.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/formats/io/fractions.h"
#include "model/formats/speedscope/events.h"

#include <cmath>
#include <map>

namespace spanfire::formats::speedscope {
namespace {

using namespace data;

/// The file's profiles, mostly one a thread, become one profile for each kind of unit.
class SpeedscopeReader {
public:
    explicit SpeedscopeReader(Json root) : frames_(root["shared"]["frames"], builder_) {}

    void addProfile(Json json) {
        readOrReject(batch_, "profile", ++count_, [&] { readProfile(json); });
    }

    Batch finish() {
        for (auto& [type, merged] : profiles_) {
            if (!merged.fractions.empty())
                addWarning(batch_, merged.fractions.roundAndKeep(merged.profile, builder_));
            batch_.profiles.push_back(std::move(merged.profile));
        }
        batch_.dictionary = builder_.dictionary();
        return std::move(batch_);
    }

private:
    struct Merged {
        Profile profile;
        Fractions fractions;
    };

    /// Adds nothing if the profile is invalid.
    void readProfile(Json json) {
        const auto unit = lowerCase(trim(json["unit"].text()));
        unitNs_ = nanosecondsPer(unit);
        if (!unitNs_ && unit != "bytes" && unit != "none" && !unit.empty())
            invalidRecord("its unit is {}; expected none, bytes or a unit of time", excerpt(unit));
        frames_.startProfile(json["name"].text());
        samples_.clear();
        const auto kind = lowerCase(trim(json["type"].text()));
        if (kind == "sampled")
            readSamples(json);
        else if (kind == "evented")
            readEvents(json);
        else
            invalidRecord("its type is {}; expected sampled or evented", excerpt(kind));
        merge(unitNs_           ? TypeName{"time", "nanoseconds"}
              : unit == "bytes" ? TypeName{"size", "bytes"}
                                : TypeName{"samples", "count"});
    }

    void merge(TypeName type) {
        const auto [entry, isNew] = profiles_.try_emplace(type.type);
        auto& [profile, fractions] = entry->second;
        if (isNew)
            profile = newProfile(builder_, {type});
        for (const auto& [row, weight] : samples_)
            addRow(profile, row,
                   {weight.fraction == 0
                        ? weight.whole
                        : fractions.split(profile.samples.size(),
                                          static_cast<double>(weight.whole) + weight.fraction)});
    }

    Amount amountOf(Json number) const {
        const double real = number.real();
        const double whole = std::floor(real);
        if (!number.is(Json::Kind::Real) && real == whole && std::abs(real) < 0x1p63)
            return {checkedProduct(number.integer(), unitNs_.value_or(1))};
        if (unitNs_)
            return {checkedRound(real * static_cast<double>(*unitNs_))};
        return {checkedRound(whole), real - whole};
    }

    void readSamples(Json json) {
        auto weights = json["weights"].items();
        Repairs undefined;
        Repairs unweighted;
        for (std::uint64_t number = 0; const auto sample : json["samples"].items()) {
            ++number;
            if (weights.empty()) {
                unweighted.note(number);
                continue;
            }
            frames_.clear();
            bool isDefined = true;
            for (const auto index : sample.items()) {
                frames_.push(frames_.numberOf(index));
                isDefined &= frames_.innermost() != frames_.unknown();
            }
            if (!isDefined)
                undefined.note(number);
            samples_.emplace_back(frames_.row(), amountOf(*weights.first));
            ++weights.first;
        }
        if (unweighted.count() > samples_.size())
            invalidRecord("it has far more samples than weights");
        reportUndefined(undefined, "sample", samples_.size());
        unweighted.report(batch_, "sample", "it has no weight, and was left out");
        if (!weights.empty())
            addWarning(batch_, "there are more weights than samples; the last were ignored");
    }

    void readEvents(Json json) {
        std::vector<Event> events;
        Repairs undefined;
        for (const auto event : json["events"].items()) {
            const auto type = event["type"].text();
            if (type != "O" && type != "C")
                invalidRecord("event {}: its type is {}; expected O or C", events.size() + 1,
                              excerpt(type));
            events.push_back(
                {amountOf(event["at"]), frames_.numberOf(event["frame"]), type == "O"});
            if (events.back().frame == frames_.unknown())
                undefined.note(events.size());
        }
        reportUndefined(undefined, "event", events.size());
        replayEvents(events, amountOf(json["endValue"]), frames_, batch_,
                     [&](Amount length) { samples_.emplace_back(frames_.row(), length); });
    }

    void reportUndefined(const Repairs& undefined, std::string_view noun, std::size_t all) {
        if (2 * undefined.count() > all)
            invalidRecord("{} of its {} {}s use a frame that is never defined", undefined.count(),
                          all, noun);
        undefined.report(batch_, noun, "a frame is never defined, and is shown as (unknown)");
    }

    DictionaryBuilder builder_;
    OpenFrames frames_;
    std::map<std::string_view, Merged> profiles_; ///< By type.
    Batch batch_;
    std::uint64_t count_ = 0;

    // Of the profile being read.
    std::optional<std::int64_t> unitNs_;
    std::vector<std::pair<Row, Amount>> samples_;
};

} // namespace

bool recognize(Json root) {
    return root["shared"]["frames"] && root["profiles"];
}

void read(Json root, std::string_view, ReadContext& context) {
    SpeedscopeReader reader(root);
    for (const auto profile : root["profiles"].items())
        reader.addProfile(profile);
    context.emit("speedscope", reader.finish());
}

} // namespace spanfire::formats::speedscope
