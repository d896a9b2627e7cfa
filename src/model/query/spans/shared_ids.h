#pragma once

#include "model/query/spans/span_tree.h"

#include <compare>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// Tells apart the spans of one trace that have the same id. B3 propagation gives a server its
/// client's id, and a call that is retried then has several servers:
///
///     id 2  client  web  "GET /stock"  starts at 10 ms
///     id 2  server  api  "GET /stock"  starts at 20 ms   becomes the client's child
///     id 3  parent 2, in api, at 30 ms                   belongs to the server
class SharedIds {
public:
    /// `sharing` lists every span whose id another span has too, in whatever trace.
    SharedIds(std::span<const data::Span> spans, data::Dictionary dictionary,
              std::vector<SpanIndex> sharing);

    /// Which of the spans with these ids a record from this resource at this time belongs to. A
    /// span of the same service is preferred, else one that is not a client; among several, the
    /// last to start by then. `kNoSpan` if no two spans have these ids.
    SpanIndex choose(TraceId trace, SpanId id, data::ResourceId resource,
                     std::int64_t timeNs) const;
    /// The client or producer whose id this span took over, or `kNoSpan`.
    SpanIndex callerOf(const data::Span& span) const;

private:
    /// A span has two entries: under its service, and under its side of a call.
    enum class Group { Service, Callers, Others };
    struct Key {
        TraceId trace;
        SpanId id{};
        Group group = Group::Service;
        std::string_view service;

        auto operator<=>(const Key&) const = default;
    };
    struct Entry {
        Key key;
        std::int64_t startNs = 0;
        SpanIndex span = kNoSpan;
    };

    SpanIndex lastStartedBy(const Key& key, std::int64_t timeNs) const;

    data::Dictionary dictionary_; ///< Holds the services' names.
    std::vector<Entry> entries_;  ///< Sorted.
};

} // namespace spanfire::query
