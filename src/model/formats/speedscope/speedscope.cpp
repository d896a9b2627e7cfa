#include "model/formats/speedscope/speedscope.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/formats/io/building.h"

#include <cmath>
#include <map>

namespace spanfire::formats::speedscope {
namespace {

using namespace data;

/// The file's profiles, mostly one a thread, become one profile for each kind of unit.
class SpeedscopeReader {
public:
    explicit SpeedscopeReader(Json root) {
        for (const auto frame : root["shared"]["frames"].items())
            frames_.push_back(builder_.frame(frame["name"].text(), frame["file"].text(),
                                             frame["line"].integer()));
    }

    void addProfile(Json json) {
        const auto unit = lowerCase(trim(json["unit"].text()));
        const auto unitNs = nanosecondsPer(unit);
        if (!unitNs && unit != "bytes" && unit != "none" && !unit.empty())
            malformed("its unit is {}; expected none, bytes or a unit of time", excerpt(unit));
        const auto type = unitNs            ? TypeName{"time", "nanoseconds"}
                          : unit == "bytes" ? TypeName{"size", "bytes"}
                                            : TypeName{"samples", "count"};
        const auto [entry, isNew] = profiles_.try_emplace(type.type);
        if (isNew)
            entry->second = newProfile(builder_, {type});
        profile_ = &entry->second;
        scale_ = unitNs.value_or(1);
        auto name = builder_.attribute("profile.name", json["name"].text());
        attributes_ = builder_.attributes({&name, json["name"].text().empty() ? 0U : 1U});
        const auto kind = lowerCase(trim(json["type"].text()));
        if (kind == "sampled")
            addSamples(json);
        else if (kind == "evented")
            addEvents(json);
        else
            malformed("its type is {}; expected sampled or evented", excerpt(kind));
    }

    Batch finish() {
        Batch batch{.dictionary = builder_.dictionary()};
        for (auto& [type, profile] : profiles_)
            batch.profiles.push_back(std::move(profile));
        if (rounded_)
            batch.warnings.emplace_back("weights with fractions were rounded to whole numbers");
        return batch;
    }

private:
    std::int64_t scaled(Json number) {
        const double real = number.real();
        if (number.is(Json::Kind::Real) || real != std::round(real) || std::abs(real) >= 0x1p63) {
            rounded_ |= profile_->types[0].unit != builder_.intern("nanoseconds") &&
                        real != std::round(real);
            return checkedRound(real * static_cast<double>(scale_));
        }
        return checkedProduct(number.integer(), scale_);
    }

    LocationId frame(Json index) const {
        const auto position = static_cast<std::size_t>(index.integer());
        if (position >= frames_.size())
            malformed("frame {} is used, but there are {}", index.integer(), frames_.size());
        return frames_[position];
    }

    void addSamples(Json json) {
        auto weights = json["weights"].items();
        for (const auto sample : json["samples"].items()) {
            if (weights.empty())
                malformed("it has more samples than weights");
            StackId stack{};
            for (const auto index : sample.items())
                stack = builder_.intern(StackNode{stack, frame(index)});
            addRow(*profile_, {stack, attributes_}, {scaled(*weights.first)});
            ++weights.first;
        }
        if (!weights.empty())
            malformed("it has more weights than samples");
    }

    void addEvents(Json json) {
        StackId stack{};
        std::int64_t since = 0;
        const auto advance = [&](std::int64_t until) {
            if (stack != StackId{} && until < since)
                malformed("its events are not in order of time");
            if (stack != StackId{} && until > since)
                addRow(*profile_, {stack, attributes_},
                       {checkedSum(until, checkedProduct(since, -1))});
            since = until;
        };
        for (const auto event : json["events"].items()) {
            advance(scaled(event["at"]));
            const auto location = frame(event["frame"]);
            const auto type = event["type"].text();
            if (type == "O")
                stack = builder_.intern(StackNode{stack, location});
            else if (type != "C")
                malformed("an event's type is {}; expected O or C", excerpt(type));
            else if (stack == StackId{} || builder_.dictionary()[stack].location != location)
                malformed("frame {} is closed while it is not the innermost one open",
                          event["frame"].integer());
            else
                stack = builder_.dictionary()[stack].parent;
        }
        advance(std::max(since, scaled(json["endValue"])));
    }

    DictionaryBuilder builder_;
    std::vector<LocationId> frames_;
    std::map<std::string_view, Profile> profiles_;
    bool rounded_ = false;

    // Of the profile being read.
    Profile* profile_ = nullptr;
    std::int64_t scale_ = 1;
    AttributesId attributes_{};
};

} // namespace

bool recognize(Json root) {
    return root["shared"]["frames"] && root["profiles"];
}

void read(Json root, std::string_view, ReadContext& context) {
    SpeedscopeReader reader(root);
    for (std::uint64_t number = 0; const auto profile : root["profiles"].items())
        at("profile", ++number, [&] { reader.addProfile(profile); });
    context.emit("speedscope", reader.finish());
}

} // namespace spanfire::formats::speedscope
