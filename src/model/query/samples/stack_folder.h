#pragma once

#include "model/base/memo.h"
#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/samples/code_origin.h"
#include "model/query/samples/stack_functions.h"
#include "model/query/selection/pattern.h"

#include <map>
#include <optional>
#include <vector>

namespace spanfire::query {

/// As in pprof, a stack filter searches the names of the function, its file and its library. It
/// also searches the name and the file that this one of the frame's entries is stored with.
bool isFoundInFrame(const Pattern& pattern, const data::Dictionary& dictionary, const Frame& frame,
                    data::FunctionId entry);

/// Turns stored stacks into nodes of a call tree, under a selection's stack filters and each
/// profile's `drop_frames`. Samples are summed by stack first; then the stacks are placed in stored
/// order, which reads the dictionary front to back and works on each of its nodes once.
class StackFolder {
public:
    static Result<StackFolder> create(const Dataset& data, const Selection& selection,
                                      bool foldRecursion);

    void enterProfile(const data::ProfileHeader& profile);
    bool hasPatterns() const { return !patterns_.empty(); }
    bool filtersStacks() const { return !filtersNothing_; }
    /// Whether the stack passes `focus` and `ignore`.
    bool keeps(data::StackId stack);
    /// Prefetches for two stacks that `add` will get, one soon and the other later.
    void prefetch(data::StackId soon, data::StackId later) {
        spanfire::prefetch(&tallies_[rule_->tallyOf[raw(soon)]]);
        rule_->tallyOf.prefetch(raw(later));
    }
    /// Returns the number of the stack's tally.
    std::uint32_t add(data::StackId stack, const Cost& cost) {
        auto& tally = rule_->tallyOf[raw(stack)];
        if (tally == 0)
            tally = startTally(stack);
        tallies_[tally] += cost;
        return tally;
    }

    struct Folded {
        CallTree tree;
        std::vector<Node> leaves; ///< By tally.
    };
    Result<Folded> finish(const std::stop_token& stop) &&;
    /// Each stack's sum, if the stacks are to be shown as they are stored.
    std::optional<std::vector<StackCost>> unchangedStacks() const;

private:
    /// How far pruning has come on the way down from the root.
    enum class Pruning : std::uint8_t { AtRoot, PastKeptFrame, Cut };
    struct Place {
        Node node = 0;
        Pruning pruning = Pruning::AtRoot;
        bool isSet = false;
    };
    struct Marks {
        std::uint32_t bits = 0; ///< What the stack's frames have matched so far.
        Pruning pruning = Pruning::AtRoot;
        bool isSet = false;
    };
    struct Rule {
        std::optional<Pattern> drop;
        std::optional<Pattern> keep;
        Memo<std::optional<bool>> dropped; ///< By frame.
        Memo<std::uint32_t> tallyOf;       ///< By stack.
        std::vector<std::uint64_t> stacksAndTallies;
        Memo<Place> places;
        Memo<Marks> marks;
    };

    StackFolder(const Dataset& data, bool foldRecursion);
    std::uint32_t startTally(data::StackId stack);
    Node place(data::StackId stack);
    Node placeLibraryStack(data::StackId stack);
    template <class State, class Step>
    State descend(Memo<State>& states, data::StackId stack, const Step& step);
    std::span<const FrameId> keptFrames(std::span<const FrameId> frames, Pruning& pruning);
    bool isDropped(FrameId frame);
    /// The patterns that a location's frame matches. `position` counts from the outermost frame.
    std::uint32_t bitsOf(data::LocationId location, std::size_t position);

    const data::Dictionary* dictionary_;
    const Dataset* data_;
    const Frames* frames_ = nullptr; ///< Set by the first stack, since a plain sum needs none.
    bool foldRecursion_;
    bool filtersNothing_ = true;
    bool hides_ = false;
    std::optional<OwnCode> isOwn_;                            ///< Set if library frames are hidden.
    std::vector<std::pair<Pattern, std::uint32_t>> patterns_; ///< With the bit that each sets.
    std::uint32_t focusBits_ = 0;
    Memo<std::optional<std::uint32_t>> entryBits_;
    Memo<std::optional<std::uint32_t>> addressBits_; ///< By frame, for those with no symbol.
    std::map<std::pair<data::StringId, data::StringId>, Rule> rules_;
    Rule* rule_ = nullptr;
    std::vector<data::StackId> path_;
    std::vector<Cost> tallies_{Cost{}}; ///< A sum for each stack, from 1.
    CallTreeBuilder builder_;
};

} // namespace spanfire::query
