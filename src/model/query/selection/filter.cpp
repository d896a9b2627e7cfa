#include "model/query/selection/filter.h"

#include "model/data/attributes.h"

#include <algorithm>
#include <filesystem>

namespace spanfire::query {
namespace {

using Verdict = Condition::Verdict;

Verdict verdictOf(bool passes) {
    return passes ? Verdict::Passes : Verdict::Fails;
}

std::string normalPath(const std::string& name) {
    auto normal = std::filesystem::path(name).lexically_normal().string();
    if (normal.size() > 1 && normal.ends_with('/'))
        normal.pop_back();
    return normal;
}

} // namespace

Subject subjectOf(const Dataset& data, SpanIndex span) {
    const auto stored = data.storedSpans().seek(raw(span));
    const auto& record = stored.span();
    return {{&stored.source(), 1}, record.attributes, record.scope, record.resource, span, true};
}

std::string_view callerOf(const Dataset& data, SpanIndex span) {
    const auto& tree = data.spans();
    const auto request = span == kNoSpan ? kNoSpan : tree.requestOf(span);
    const auto call = request == kNoSpan ? kNoSpan : tree.parent(request);
    return call == kNoSpan ? "" : data::serviceName(data.dictionary(), tree[call].resource);
}

Result<Condition> Condition::compile(const Dataset& data, const Matcher& matcher) {
    return ValueCheck::compile(matcher).map(
        [&](auto test) { return Condition(data, matcher, std::move(test)); });
}

Condition::Condition(const Dataset& data, const Matcher& matcher, ValueCheck test)
    : data_(&data), name_(matcher.key), test_(std::move(test)) {
    constexpr std::pair<std::string_view, Key> kBuiltIn[] = {{"source", Key::Source},
                                                             {"scope.name", Key::ScopeName},
                                                             {"scope.version", Key::ScopeVersion},
                                                             {kCallerKey, Key::Caller},
                                                             {"span.name", Key::SpanName},
                                                             {"span.duration", Key::SpanDuration},
                                                             {"span.kind", Key::SpanKind},
                                                             {"span.status", Key::SpanStatus}};
    for (const auto& [name, key] : kBuiltIn)
        if (name == matcher.key)
            key_ = key;
    if (key_ == Key::Source)
        judgeSources(matcher);
}

/// A name means that file or folder. Only if there is none does it mean the end of a path, so that
/// "cpu.pprof" can be told from "old/cpu.pprof".
void Condition::judgeSources(const Matcher& matcher) {
    const bool byName = matcher.op == Matcher::Op::Equal || matcher.op == Matcher::Op::NotEqual;
    const auto wanted = normalPath(matcher.value) + "/";
    for (const bool anywhere : {false, true}) {
        passingSources_.clear();
        for (const auto& source : data_->snapshot().sources) {
            const auto name = normalPath(source.name) + "/";
            if (byName)
                passingSources_.push_back(anywhere ? name.find("/" + wanted) != name.npos
                                                   : name.starts_with(wanted));
            else
                passingSources_.push_back(
                    test_.passesText(source.name) ||
                    test_.passesText(std::filesystem::path(source.name).filename().native()));
        }
        if (!byName || std::ranges::count(passingSources_, true) > 0)
            return;
    }
}

Verdict Condition::lookUp(data::AttributesId attributes) {
    if (key_ != Key::Attribute)
        return Verdict::Missing;
    auto& verdict = byAttributes_[raw(attributes)];
    if (verdict == Verdict::NotAsked) {
        const auto& dictionary = data_->dictionary();
        verdict = Verdict::Missing;
        for (const auto& attribute : dictionary[attributes])
            if (verdict != Verdict::Passes && dictionary[attribute.key] == name_)
                verdict = verdictOf(test_.passes(dictionary, attribute));
    }
    return verdict;
}

Verdict Condition::onScopeAndResource(data::ScopeId scope, data::ResourceId resource) {
    const auto& dictionary = data_->dictionary();
    if (key_ != Key::Attribute) {
        const auto& named = dictionary[scope];
        const auto text = dictionary[key_ == Key::ScopeName ? named.name : named.version];
        return text.empty() ? Verdict::Missing : verdictOf(test_.passesText(text));
    }
    const auto verdict = lookUp(dictionary[scope].attributes);
    return verdict != Verdict::Missing ? verdict : lookUp(dictionary[resource].attributes);
}

Verdict Condition::onCaller(SpanIndex span) {
    const auto caller = callerOf(*data_, span);
    return caller.empty() ? Verdict::Missing : verdictOf(test_.passesText(caller));
}

Verdict Condition::onSpan(SpanIndex span) {
    const auto& record = data_->spans()[span];
    switch (key_) {
    case Key::SpanName:
        return verdictOf(test_.passesText(data_->dictionary()[record.name]));
    case Key::SpanDuration:
        return verdictOf(test_.passesNumber(record.durationNs(), "ns"));
    case Key::SpanKind:
        return verdictOf(test_.passesText(nameOf(record.kind)));
    case Key::SpanStatus:
        return verdictOf(test_.passesText(nameOf(record.status)));
    default:
        return lookUp(record.attributes);
    }
}

/// The nearest span that has the attribute decides. `span.*` passes if the span or any ancestor
/// does.
Verdict Condition::onSpanOrAncestor(SpanIndex span) {
    auto verdict = Verdict::Missing;
    path_.clear();
    for (; span != kNoSpan; span = data_->spans().parent(span)) {
        if (const auto known = bySpan_[raw(span)]; known != Verdict::NotAsked) {
            verdict = known;
            break;
        }
        path_.push_back(span);
        verdict = onSpan(span);
        if (verdict == Verdict::Passes || (verdict == Verdict::Fails && key_ == Key::Attribute))
            break;
    }
    for (const auto passed : path_)
        bySpan_[raw(passed)] = verdict;
    return verdict;
}

Verdict Condition::lookUp(const Subject& subject) {
    if (key_ == Key::Source)
        return verdictOf(std::ranges::any_of(
            subject.sources, [&](auto source) { return bool(passingSources_[raw(source)]); }));
    if (key_ == Key::Caller)
        return onCaller(subject.span);
    if (key_ >= Key::SpanName)
        return subject.isTheSpan ? onSpan(subject.span) : onSpanOrAncestor(subject.span);

    auto verdict = lookUp(subject.attributes);
    if (verdict == Verdict::Missing)
        verdict = onScopeAndResource(subject.scope, subject.resource);
    if (subject.span == kNoSpan || (verdict != Verdict::Missing && key_ == Key::Attribute))
        return verdict;
    // A sample has its profiler's scope, and belongs to that of its span as well.
    const auto& span = data_->spans()[subject.span];
    if (key_ != Key::Attribute)
        return verdict == Verdict::Passes ? verdict : onScopeAndResource(span.scope, span.resource);
    verdict = lookUp(span.attributes);
    if (verdict == Verdict::Missing)
        verdict = onScopeAndResource(span.scope, span.resource);
    return verdict != Verdict::Missing ? verdict : onSpanOrAncestor(subject.span);
}

Result<Filter> Filter::compile(const Dataset& data, const std::vector<Matcher>& matchers) {
    Filter filter;
    for (const auto& matcher : matchers) {
        auto condition = Condition::compile(data, matcher);
        SPANFIRE_TRY(condition);
        filter.conditions_.push_back(std::move(*condition));
    }
    filter.runVerdicts_.resize(matchers.size());
    return filter;
}

bool Filter::isDecidedWithoutSpan(const Subject& subject) {
    return std::ranges::all_of(conditions_, [&](auto& each) {
        return each.isOnSource() ||
               (each.isOnAttribute() && each.lookUp(subject) != Verdict::Missing);
    });
}

bool Filter::accepts(const Subject& subject) {
    return std::ranges::all_of(conditions_,
                               [&](auto& each) { return each.holds(each.lookUp(subject)); });
}

bool Filter::acceptsSources(std::span<const store::SourceId> sources) {
    return std::ranges::all_of(conditions_, [&](auto& each) {
        return !each.isOnSource() || each.holds(each.lookUp(Subject{sources}));
    });
}

void Filter::enterRun(const Subject& shared) {
    run_ = shared;
    std::ranges::fill(runVerdicts_, Verdict::NotAsked);
    runHolds_ = true;
    for (std::size_t at = 0; runHolds_ && at < conditions_.size(); ++at)
        runHolds_ = conditions_[at].holds(onRun(at));
}

Verdict Filter::onRun(std::size_t condition) {
    auto& verdict = runVerdicts_[condition];
    if (verdict == Verdict::NotAsked)
        verdict = conditions_[condition].lookUp(run_);
    return verdict;
}

bool Filter::acceptsLabels(data::AttributesId labels) {
    for (std::size_t at = 0; at < conditions_.size(); ++at) {
        const auto own = conditions_[at].lookUp(labels);
        if (!conditions_[at].holds(own != Verdict::Missing ? own : onRun(at)))
            return false;
    }
    return true;
}

} // namespace spanfire::query
