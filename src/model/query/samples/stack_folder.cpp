#include "model/query/samples/stack_folder.h"

#include "model/query/samples/function_identity.h"

#include <algorithm>
#include <ranges>

namespace spanfire::query {
namespace {

constexpr std::uint32_t kIgnoreBit = 1;
constexpr std::uint32_t kHideBit = 2;
constexpr std::uint32_t kFirstFocusBit = 4;
constexpr std::size_t kMostFocuses = 30;

/// What `drop_frames` is matched against: no leading dot and no argument list.
std::string_view withoutArguments(std::string_view name) {
    if (name.starts_with('.'))
        name.remove_prefix(1);
    for (auto open = name.find('('); open != name.npos; open = name.find('(', open + 1))
        if (!name.substr(open).starts_with("(anonymous namespace)") &&
            !(name.substr(0, open).ends_with("operator") && name.substr(open).starts_with("()")))
            return name.substr(0, open);
    return name;
}

} // namespace

bool isFoundInFrame(const Pattern& pattern, const data::Dictionary& dictionary, const Frame& frame,
                    data::FunctionId entry) {
    std::string_view texts[] = {frame.name,
                                frame.label,
                                storedName(dictionary, entry),
                                frame.file,
                                dictionary[dictionary[entry].file],
                                dictionary[dictionary[frame.mapping].file]};
    std::fill(std::unique(std::begin(texts), std::end(texts)), std::end(texts), "");
    return std::ranges::any_of(texts,
                               [&](auto text) { return !text.empty() && pattern.isFoundIn(text); });
}

StackFolder::StackFolder(const Dataset& data, bool foldRecursion)
    : dictionary_(&data.dictionary()), data_(&data), foldRecursion_(foldRecursion) {}

Result<StackFolder> StackFolder::create(const Dataset& data, const Selection& selection,
                                        bool foldRecursion) {
    if (selection.focus.size() > kMostFocuses)
        return fail(Errc::Usage, "at most {} focus expressions can be combined", kMostFocuses);
    StackFolder folder(data, foldRecursion);
    const auto add = [&](const std::string& expression, std::uint32_t bit) {
        return Pattern::compile(expression).map([&](auto pattern) {
            folder.patterns_.emplace_back(std::move(pattern), bit);
        });
    };
    for (std::size_t at = 0; at < selection.focus.size(); ++at) {
        SPANFIRE_TRY(add(selection.focus[at], kFirstFocusBit << at));
        folder.focusBits_ |= kFirstFocusBit << at;
    }
    for (const auto& expression : selection.ignore)
        SPANFIRE_TRY(add(expression, kIgnoreBit));
    for (const auto& expression : selection.hide)
        SPANFIRE_TRY(add(expression, kHideBit));
    folder.filtersNothing_ = selection.focus.empty() && selection.ignore.empty();
    folder.hides_ = !selection.hide.empty();
    if (selection.hideLibraries)
        folder.isOwn_.emplace(data);
    return folder;
}

void StackFolder::enterProfile(const data::ProfileHeader& profile) {
    const auto [entry, isNew] = rules_.try_emplace({profile.dropFrames, profile.keepFrames});
    rule_ = &entry->second;
    // As in pprof, an expression that does not compile prunes nothing.
    const auto compile = [&](data::StringId text, std::optional<Pattern>& target) {
        return text == data::StringId{} ||
               Pattern::compile((*dictionary_)[text]).map([&](const auto& made) { target = made; });
    };
    if (isNew && compile(profile.keepFrames, rule_->keep))
        compile(profile.dropFrames, rule_->drop);
}

/// Walks up to the nearest stack whose state is known, and derives each state on the way back down.
template <class State, class Step>
State StackFolder::descend(Memo<State>& states, data::StackId stack, const Step& step) {
    if (!frames_ && stack != data::StackId{})
        frames_ = &data_->frames();
    path_.clear();
    for (; stack != data::StackId{} && !states[raw(stack)].isSet;
         stack = (*dictionary_)[stack].parent)
        path_.push_back(stack);
    auto state = states[raw(stack)];
    state.isSet = true;
    for (const auto below : std::views::reverse(path_)) {
        const auto location = (*dictionary_)[below].location;
        const auto frames = frames_->of(location);
        const auto kept = rule_->drop ? keptFrames(frames, state.pruning) : frames;
        for (std::size_t position = 0; position < kept.size(); ++position)
            step(state, kept[position], location, position);
        states[raw(below)] = state;
    }
    return state;
}

bool StackFolder::keeps(data::StackId stack) {
    const auto marks =
        descend(rule_->marks, stack,
                [this](Marks& state, FrameId, data::LocationId location, std::size_t position) {
                    state.bits |= bitsOf(location, position);
                });
    return (marks.bits & (focusBits_ | kIgnoreBit)) == focusBits_;
}

std::uint32_t StackFolder::startTally(data::StackId stack) {
    const auto tally = static_cast<std::uint32_t>(tallies_.size());
    tallies_.emplace_back();
    rule_->stacksAndTallies.push_back(std::uint64_t{raw(stack)} << 32 | tally);
    return tally;
}

Result<StackFolder::Folded> StackFolder::finish(const std::stop_token& stop) && {
    // Reserve generously: pages that stay untouched cost nothing, but reallocating does.
    constexpr std::size_t kNodesPerStack = 16;
    builder_.reserve(kNodesPerStack * tallies_.size());
    std::vector<Node> leaves(tallies_.size());
    for (auto& [expressions, rule] : rules_) {
        rule_ = &rule;
        std::ranges::sort(rule.stacksAndTallies);
        for (const auto both : rule.stacksAndTallies) {
            if (stop.stop_requested())
                return cancelled();
            const auto tally = static_cast<std::uint32_t>(both);
            leaves[tally] = place(data::StackId{static_cast<std::uint32_t>(both >> 32)});
            builder_.add(leaves[tally], tallies_[tally]);
        }
    }
    rules_.clear(); // The totals can have its memory.
    return Folded{std::move(builder_).finish(), std::move(leaves)};
}

std::optional<std::vector<StackCost>> StackFolder::unchangedStacks() const {
    if (hides_ || isOwn_ || foldRecursion_ || rules_.size() != 1 || rule_->drop)
        return std::nullopt;
    std::vector<StackCost> costs;
    costs.reserve(tallies_.size());
    for (const auto both : rule_->stacksAndTallies)
        costs.push_back({data::StackId{static_cast<std::uint32_t>(both >> 32)},
                         tallies_[static_cast<std::uint32_t>(both)]});
    return costs;
}

Node StackFolder::place(data::StackId stack) {
    const auto step = [this](Place& state, FrameId frame, data::LocationId location,
                             std::size_t position) {
        const bool skipped = (hides_ && (bitsOf(location, position) & kHideBit) != 0) ||
                             (isOwn_ && !(*isOwn_)(frame)) ||
                             (foldRecursion_ && builder_.tree().frame[state.node] == frame);
        if (!skipped)
            state.node = builder_.child(state.node, frame);
    };
    const auto leaf = descend(rule_->places, stack, step).node;
    return leaf == 0 && isOwn_ && stack != data::StackId{} ? placeLibraryStack(stack) : leaf;
}

/// Work that the program did not call, such as a garbage collector's, stays in sight as one frame.
Node StackFolder::placeLibraryStack(data::StackId stack) {
    while ((*dictionary_)[stack].parent != data::StackId{})
        stack = (*dictionary_)[stack].parent;
    const auto location = (*dictionary_)[stack].location;
    if (hides_ && (bitsOf(location, 0) & kHideBit) != 0)
        return 0;
    return builder_.child(0, frames_->of(location).front());
}

std::span<const FrameId> StackFolder::keptFrames(std::span<const FrameId> frames,
                                                 Pruning& pruning) {
    if (pruning == Pruning::Cut)
        return {};
    const auto match =
        std::ranges::find_if(frames, [this](auto frame) { return isDropped(frame); });
    if (match == frames.end())
        pruning = Pruning::PastKeptFrame;
    else if (pruning == Pruning::PastKeptFrame)
        pruning = Pruning::Cut;
    else if (match == frames.begin()) // Matches at the root's end are left alone.
        return frames;
    return {frames.begin(), match};
}

bool StackFolder::isDropped(FrameId frame) {
    auto& dropped = rule_->dropped[raw(frame)];
    if (!dropped) {
        const auto name = withoutArguments(frames_->name(frame));
        dropped = (*frames_)[frame].symbolized && rule_->drop->matchesWhole(name) &&
                  !(rule_->keep && rule_->keep->matchesWhole(name));
    }
    return *dropped;
}

std::uint32_t StackFolder::bitsOf(data::LocationId location, std::size_t position) {
    const auto id = frames_->of(location)[position];
    const auto& frame = (*frames_)[id];
    const auto lines = (*dictionary_)[(*dictionary_)[location].lines];
    const bool named =
        position < lines.size() &&
        !storedName(*dictionary_, lines[lines.size() - 1 - position].function).empty();
    const auto entry = named ? lines[lines.size() - 1 - position].function : data::FunctionId{};
    auto& bits = named ? entryBits_[raw(entry)] : addressBits_[raw(id)];
    if (!bits) {
        bits = 0;
        for (const auto& [pattern, bit] : patterns_)
            if (isFoundInFrame(pattern, *dictionary_, frame, entry))
                *bits |= bit;
    }
    return *bits;
}

} // namespace spanfire::query
