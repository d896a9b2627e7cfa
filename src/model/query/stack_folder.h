#pragma once

#include "model/query/call_tree.h"
#include "model/query/dataset.h"
#include "model/query/memo.h"
#include "model/query/pattern.h"

#include <map>
#include <optional>
#include <vector>

namespace spanfire::query {

/// As in pprof, a stack filter searches the names of the function, its file and its library.
bool isFoundInFrame(const Pattern& pattern, const data::Dictionary& dictionary, const Frame& frame);

/// Turns stored stacks into nodes of a call tree, under a selection's stack filters and each
/// profile's `drop_frames`. Every stack node is worked on once, however many samples share it.
class StackFolder {
public:
    static Result<StackFolder> create(const Dataset& data, const Selection& selection,
                                      bool foldRecursion);

    void enterProfile(const data::Profile& profile);
    /// Whether the stack passes `focus` and `ignore`.
    bool keeps(data::StackId stack) { return filtersNothing_ || passesFilters(stack); }
    Node nodeOf(data::StackId stack) {
        const auto known = rule_->places[raw(stack)];
        return known.isSet ? known.node : place(stack);
    }
    CallTreeBuilder& builder() { return builder_; }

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
        Memo<Place> places;
        Memo<Marks> marks;
    };

    StackFolder(const Dataset& data, bool foldRecursion);
    bool passesFilters(data::StackId stack);
    Node place(data::StackId stack);
    template <class State, class Step>
    State descend(Memo<State>& states, data::StackId stack, const Step& step);
    std::span<const FrameId> keptFrames(data::LocationId location, Pruning& pruning);
    bool isDropped(FrameId frame);
    std::uint32_t bitsOf(FrameId frame);

    const data::Dictionary* dictionary_;
    const Frames* frames_;
    bool foldRecursion_;
    bool filtersNothing_ = true;
    bool hides_ = false;
    std::vector<std::pair<Pattern, std::uint32_t>> patterns_; ///< With the bit that each sets.
    std::uint32_t focusBits_ = 0;
    Memo<std::optional<std::uint32_t>> frameBits_;
    std::map<std::pair<data::StringId, data::StringId>, Rule> rules_;
    Rule* rule_ = nullptr;
    std::vector<data::StackId> path_;
    CallTreeBuilder builder_;
};

} // namespace spanfire::query
