#include "views/receiver/receiver_state.h"

#include "views/widgets/labels.h"

namespace spanfire::views {

ReceiverState::ReceiverState(AppState& state) : state_(state), query_(state, nullptr) {
    using Services = std::vector<query::Coverage>;
    query_.start([](const query::Dataset& data,
                    std::stop_token) { return Result<Services>(query::coverage(data)); },
                 [this](Result<Services> services, const DatasetPtr&) {
                     coverage_ = std::move(services).value_or(Services{});
                     emit changed();
                 });
}

void ReceiverState::setListening(std::optional<reception::Settings> settings) {
    listening_ = std::move(settings);
    if (listening_)
        status_ = {};
    for (auto& arrivals : status_.arrivals)
        arrivals.perSecond = 0;
    emit changed();
}

void ReceiverState::setStatus(reception::Status status) {
    if (status == status_)
        return;
    status_ = std::move(status);
    emit changed();
}

QString listeningText(const ReceiverState& receiver) {
    if (!receiver.listening())
        return "Not listening";
    const auto& [grpc, http] = receiver.listening()->endpoints;
    QStringList places;
    if (grpc)
        places << qs(grpc->text()) + " (gRPC)";
    if (http)
        places << qs(http->text()) + " (HTTP)";
    QStringList parts;
    if (!places.isEmpty())
        parts << "listening on " + places.join(" and ") +
                     (receiver.listening()->usesTls() ? " with TLS" : "");
    QStringList targets;
    for (const auto& target : receiver.listening()->scrape)
        targets << qs(target.instance());
    if (!targets.isEmpty())
        parts << "scraping " + targets.join(", ");
    const auto text = parts.join(", and ");
    return text.left(1).toUpper() + text.mid(1);
}

QString rateText(double perSecond, std::string_view noun) {
    const auto figure = perSecond >= 999.5  ? fmt::format("{:.1f}k", perSecond / 1000)
                        : perSecond >= 9.95 ? fmt::format("{:.0f}", perSecond)
                                            : fmt::format("{:.2g}", perSecond);
    return qs(noun.empty() ? figure + "/s" : fmt::format("{} {}s/s", figure, noun));
}

QString sentence(std::string_view text) {
    auto words = qs(text);
    if (!words.isEmpty())
        words = words.front().toUpper() + words.mid(1) + (words.endsWith('.') ? "" : ".");
    return words;
}

} // namespace spanfire::views
