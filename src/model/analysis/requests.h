#pragma once

#include "model/analysis/compare/request_means.h"
#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <span>
#include <vector>

namespace spanfire::analysis {

/// Selected spans, grouped by the request that they serve.
class Requests {
public:
    Requests() = default;
    /// The spans come depth first. Over several services, a request is a trace.
    Requests(const query::Dataset& data, std::span<const query::SpanIndex> spans);

    std::uint32_t size() const { return static_cast<std::uint32_t>(roots_.size()); }
    /// Its outermost span, which need not be selected itself.
    query::SpanIndex root(std::uint32_t request) const { return roots_[request]; }
    /// The id of the root's name; `kNoRequest` for spans whose request was not recorded.
    const std::vector<std::uint32_t>& kinds() const { return kinds_; }
    /// Depth first.
    std::span<const query::SpanIndex> spansOf(std::uint32_t request) const {
        return std::span(spans_).subspan(bounds_[request], bounds_[request + 1] - bounds_[request]);
    }
    const std::vector<query::SpanIndex>& spans() const { return spans_; }
    /// Without the entries of kind `kNoRequest`.
    std::size_t count() const;

private:
    std::vector<query::SpanIndex> roots_;
    std::vector<std::uint32_t> kinds_;
    std::vector<query::SpanIndex> spans_;
    std::vector<std::size_t> bounds_{0};
};

/// The spans whose samples the selection keeps, depth first: those that it picks, and their
/// descendants as far as the matchers allow. With `within`, only spans of that name and below.
Result<std::vector<query::SpanIndex>> spansInScope(const query::Dataset& data,
                                                   const query::Selection& selection,
                                                   std::string_view within = {},
                                                   std::stop_token stop = {});

/// For each of these spans, which come depth first, the time that no child among them covers. A
/// call to a service that is not selected thus keeps all of its wait.
std::vector<std::int64_t> selfTimesNs(const query::SpanTree& tree,
                                      std::span<const query::SpanIndex> spans);

} // namespace spanfire::analysis
