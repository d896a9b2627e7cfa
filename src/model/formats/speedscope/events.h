#pragma once

#include "model/formats/io/building.h"
#include "model/formats/speedscope/open_frames.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace spanfire::formats::speedscope {

/// A weight or a time in the unit that is stored. Only what is not a time keeps a fraction.
struct Amount {
    std::int64_t whole = 0;
    double fraction = 0;

    auto operator<=>(const Amount&) const = default;
};

struct Event {
    Amount at;
    std::size_t frame = 0; ///< As `OpenFrames` numbers it.
    bool opens = false;
};

/// Opens and closes the frames, and calls `addSample` with the length of each stretch during which
/// some are open. Repairs events that cross or that step back a little, and warns in the batch.
void replayEvents(const std::vector<Event>& events, Amount end, OpenFrames& frames,
                  data::Batch& batch, const std::function<void(Amount)>& addSample);

} // namespace spanfire::formats::speedscope
