#include "views/receiver/receiver_summary.h"

#include "model/base/units.h"
#include "model/query/records.h"
#include "model/reception/wording.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using reception::Signal;

/// "127.0.0.1:4317, :4318"
QString shortAddresses(const reception::Endpoints& endpoints) {
    const auto& [grpc, http] = endpoints;
    if (!grpc || !http)
        return qs(textOf(grpc ? grpc : http));
    return qs(grpc->text() + ", " +
              (grpc->host == http->host ? fmt::format(":{}", http->port) : http->text()));
}

QStringList trafficParts(const reception::Status& status) {
    QStringList parts;
    // Two rates fit, and traces and profiles come first.
    for (const auto signal : reception::kSignals)
        if (status.of(signal).perSecond > 0 && parts.size() < 2)
            parts << rateText(status.of(signal).perSecond, reception::recordNoun(signal));
    if (const auto advice = reception::adviceOn(status); !advice.check.empty())
        parts << qs(advice.headline);
    if (status.refused > 0)
        parts << qs(formatCount(status.refused)) + " refused";
    if (status.partlyRefused > 0)
        parts << qs(formatCount(status.partlyRefused)) + " partly refused";
    return parts;
}

/// Empty while all goes well.
QString forwardingTrouble(const reception::Deliveries& forwarded) {
    const auto any = [&](auto holds) {
        return std::ranges::any_of(forwarded, [&](const auto& each) { return holds(each.second); });
    };
    if (any([](const auto& signal) { return !signal.obstacle.empty(); }))
        return "forwarding held up";
    if (any([](const auto& signal) {
            return signal.refused + signal.rejected + signal.dropped > 0;
        }))
        return "not all forwarded";
    return {};
}

QStringList troublesOf(const reception::Status& status) {
    QStringList troubles{forwardingTrouble(status.forwarded)};
    troubles.removeAll(QString());
    if (std::ranges::any_of(status.scraped, [](auto& target) { return !target.obstacle.empty(); }))
        troubles << "scraping held up";
    if (!status.tlsObstacle.empty())
        troubles << "new TLS files not used";
    return troubles;
}

/// Empty where linking is not in question.
QString linkedShare(const std::vector<query::Coverage>& services) {
    query::Coverage all;
    for (const auto& service : services) {
        all.spans += service.spans;
        all.weight.all += service.weight.all;
        all.weight.linked += service.weight.linked;
    }
    if (all.spans == 0 || all.weight.all == 0)
        return {};
    return qs(formatShare(all.weight.linked, all.weight.all)) + " of samples linked to spans";
}

} // namespace

ReceiverSummary::ReceiverSummary(const ReceiverState& receiver) : receiver_(receiver) {
    setObjectName("receiverSummary");
    setAutoRaise(true);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setToolTip("What arrives, what is refused, and the share of samples linked to a known span");
    connect(this, &QToolButton::clicked, this,
            [this] { receiver_.app().actions().trigger(ActionId::ReceiverPanel); });
    connect(&receiver, &ReceiverState::changed, this, &ReceiverSummary::refresh);
    refresh();
}

void ReceiverSummary::refresh() {
    QStringList parts{"Not listening"};
    if (const auto& settings = receiver_.listening())
        parts = QStringList{settings->endpoints.grpc || settings->endpoints.http
                                ? "Listening " + shortAddresses(settings->endpoints)
                                : QString("Scraping")} +
                trafficParts(receiver_.status());
    const auto& status = receiver_.status();
    const auto troubles = receiver_.listening() ? troublesOf(status) : QStringList();
    parts += troubles;
    if (const auto linked = linkedShare(receiver_.coverage()); !linked.isEmpty())
        parts << linked;
    if (query::droppedFrom(*receiver_.app().data()).segments > 0)
        parts << "oldest data dropped";
    setText(plainButtonText(parts.join("  ·  ")));
    setIcon(!receiver_.listening()                            ? QIcon()
            : !status.refusals.empty() || !troubles.isEmpty() ? views::icon(Icon::Warning)
                                                              : views::icon(Icon::Listen));
}

} // namespace spanfire::views
