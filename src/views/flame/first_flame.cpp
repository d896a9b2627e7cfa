#include "views/flame/first_flame.h"

#include "model/base/out_of_memory.h"
#include "model/base/units.h"
#include "model/query/extents.h"
#include "views/flame/flame_canvas.h"
#include "views/flame/flame_query.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>

#include <algorithm>

namespace spanfire::views {
namespace {

/// From when the profiles have at most this many rows, or the latest one alone has more. Nothing if
/// that is all of them.
std::optional<std::int64_t> startOfLatestRows(const query::Dataset& data, std::int64_t mostRows) {
    std::vector<std::pair<std::int64_t, std::int64_t>> rowsByStart;
    for (std::uint32_t at = 0; at < data.profileCount(); ++at)
        if (const auto& time = data.types().facts(at).time; !time.empty())
            rowsByStart.emplace_back(time.firstNs, data.profile(at).summary.rows);
    std::ranges::sort(rowsByStart, std::greater{});
    std::int64_t rows = 0;
    for (std::size_t at = 0; at < rowsByStart.size(); ++at) {
        rows += rowsByStart[at].second;
        if (at > 0 && rows > mostRows)
            return rowsByStart[at - 1].first;
    }
    return std::nullopt;
}

Result<FirstFlame> firstFlameOf(store::Workspace& workspace, std::int64_t mostRows,
                                const std::stop_token& stop) {
    const auto outline = workspace.snapshot(store::Extent::least().withAllProfiles(), {stop});
    SPANFIRE_TRY(outline);
    FlameRequest request;
    request.selection.fromNs = startOfLatestRows(query::Dataset(*outline), mostRows);

    const auto snapshot = workspace.snapshot(query::extentOfSamples(request.selection), {stop});
    SPANFIRE_TRY(snapshot);
    const auto data = makeSharedFreedOffUiThread<const query::Dataset>(*snapshot);
    data->warm();
    const auto answer = answerFlame(*data, request, stop);
    SPANFIRE_TRY(answer);
    if (!answer->graph)
        return FirstFlame{};
    const auto& fromNs = request.selection.fromNs;
    return FirstFlame{answer->picture(data), totalText(answer->summary),
                      fromNs ? qs("since " + formatTime(*fromNs / kSecondNs * kSecondNs))
                             : QString()};
}

} // namespace

std::optional<FirstFlame> readFirstFlame(store::Workspace& workspace, std::int64_t mostRows,
                                         std::stop_token stop) {
    try {
        // Reading the whole workspace meets the same error, and reports it.
        auto flame = catchOutOfMemory([&] { return firstFlameOf(workspace, mostRows, stop); });
        return flame && flame->picture.layout ? std::optional(*std::move(flame)) : std::nullopt;
    } catch (const store::WiderExtentNeeded&) {
        return std::nullopt;
    }
}

FirstFlamePage::FirstFlamePage(FirstFlame flame, QWidget* parent)
    : QWidget(parent), canvas_(new FlameCanvas(state_, "firstFlame")) {
    canvas_->setContextMenuPolicy(Qt::PreventContextMenu);
    canvas_->setFocusPolicy(Qt::NoFocus);
    canvas_->setPicture(std::move(flame.picture));
    auto* total = new ElidedLabel(Tone::Strong);
    total->setText(flame.total);
    auto* note = new ElidedLabel(Tone::Muted);
    note->setText((flame.period.isEmpty() ? "" : "Only the samples " + flame.period + ". ") +
                  "The other views follow when the whole workspace has been read.");
    auto* header = layOutView(this, canvas_);
    header->addWidget(total);
    header->addWidget(note);
    header->addStretch();
}

FirstFlamePage::~FirstFlamePage() {
    delete canvas_; // It refers to the state, which is a member and would go first.
}

} // namespace spanfire::views
