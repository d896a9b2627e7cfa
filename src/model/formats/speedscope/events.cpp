#include "model/formats/speedscope/events.h"

#include "model/formats/io/refusal.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace spanfire::formats::speedscope {
namespace {

Amount lengthBetween(Amount since, Amount until) {
    return {checkedSum(until.whole, checkedProduct(since.whole, -1)),
            until.fraction - since.fraction};
}

/// For each event that opens a frame, whether one closes it; for each that closes, the reverse.
std::vector<bool> findPairs(const std::vector<Event>& events) {
    std::vector<bool> paired(events.size());
    absl::flat_hash_map<std::size_t, std::vector<std::size_t>> opened;
    for (std::size_t at = 0; at < events.size(); ++at) {
        auto& opens = opened[events[at].frame];
        if (events[at].opens) {
            opens.push_back(at);
        } else if (!opens.empty()) {
            paired[at] = paired[opens.back()] = true;
            opens.pop_back();
        }
    }
    return paired;
}

class Replay {
public:
    Replay(const std::vector<Event>& events, OpenFrames& frames)
        : events_(events), paired_(findPairs(events)), frames_(frames) {}

    void apply(std::size_t at) {
        if (events_[at].opens)
            open(at);
        else if (paired_[at])
            close(at);
        else
            unopened_.note(at + 1);
    }

    void report(data::Batch& batch) const {
        crossed_.report(batch, "event",
                        "a frame closes before one inside it; the inner one goes on without it");
        unclosed_.report(batch, "event",
                         "a frame is never closed, and ends with the one around it");
        unopened_.report(batch, "event", "a frame that is not open is closed; this was ignored");
    }

private:
    void open(std::size_t at) {
        frames_.push(events_[at].frame);
        openedBy_.push_back(at);
    }

    void close(std::size_t at) {
        // Each inner frame that stays open becomes a new stack node, so without a limit the work
        // would be quadratic.
        constexpr std::size_t kMaxCrossed = 64;
        std::vector<std::size_t> goOn;
        for (; frames_.innermost() != events_[at].frame; closeInnermost()) {
            if (paired_[openedBy_.back()])
                goOn.push_back(openedBy_.back());
            else
                unclosed_.note(openedBy_.back() + 1);
            if (goOn.size() > kMaxCrossed)
                invalidRecord("event {}: a frame is closed while more than {} inside it stay open",
                              at + 1, kMaxCrossed);
        }
        closeInnermost();
        if (!goOn.empty())
            crossed_.note(at + 1);
        std::for_each(goOn.rbegin(), goOn.rend(), [&](std::size_t each) { open(each); });
    }

    void closeInnermost() {
        frames_.pop();
        openedBy_.pop_back();
    }

    const std::vector<Event>& events_;
    std::vector<bool> paired_;
    OpenFrames& frames_;
    std::vector<std::size_t> openedBy_; ///< The event of each open frame.
    Repairs crossed_;
    Repairs unclosed_;
    Repairs unopened_;
};

} // namespace

void replayEvents(const std::vector<Event>& events, Amount end, OpenFrames& frames,
                  data::Batch& batch, const std::function<void(Amount)>& addSample) {
    if (events.empty())
        return;
    // Rounding makes small steps back. After a large one, no repair gives the right times.
    const auto [earliest, latest] = std::ranges::minmax(events, {}, &Event::at);
    const auto maxStepBack = lengthBetween(earliest.at, latest.at).whole / 10;
    Replay replay(events, frames);
    Repairs early;
    Amount since;
    for (std::size_t at = 0; at < events.size(); ++at) {
        const auto until = events[at].at;
        if (!frames.empty() && until < since) {
            if (lengthBetween(until, since).whole > std::max<std::int64_t>(maxStepBack, 1))
                invalidRecord("event {}: its events are not in order of time", at + 1);
            early.note(at + 1);
        } else {
            if (!frames.empty() && until > since)
                addSample(lengthBetween(since, until));
            since = until;
        }
        replay.apply(at);
    }
    if (!frames.empty() && end > since)
        addSample(lengthBetween(since, end));
    replay.report(batch);
    early.report(batch, "event", "it is earlier than the event before it, and was moved up to it");
}

} // namespace spanfire::formats::speedscope
