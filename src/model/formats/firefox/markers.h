#pragma once

#include "model/formats/firefox/stacks.h"
#include "model/formats/timeline/timeline.h"

#include <set>

namespace spanfire::formats::firefox {

/// A profile counts milliseconds from its start.
struct Clock {
    std::int64_t startNs = 0;

    /// At least 1, since 0 means that there is no time.
    std::int64_t at(double milliseconds) const;
};

/// Puts the markers of one process's threads on the timeline.
class MarkerReader {
public:
    MarkerReader(Json meta, Clock clock, timeline::Timeline& timeline,
                 data::DictionaryBuilder& builder);

    void read(Json markers, Strings& strings, timeline::Thread& thread);

private:
    data::AttributesId attributesOf(Json payload, Json category, Strings& strings);

    Clock clock_;
    timeline::Timeline& timeline_;
    data::DictionaryBuilder& builder_;
    Column categories_;
    /// The fields that hold an index of a string, by the marker's type and the field's key.
    std::set<std::pair<std::string_view, std::string_view>> stringFields_;
};

} // namespace spanfire::formats::firefox
