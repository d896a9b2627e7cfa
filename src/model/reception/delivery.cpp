#include "model/reception/delivery.h"

#include "model/base/units.h"
#include "model/reception/wording.h"

namespace spanfire::reception {

std::string listRecords(const Deliveries& deliveries, std::int64_t Delivery::* count) {
    std::string list;
    for (const auto& [signal, delivery] : deliveries)
        if (delivery.*count > 0)
            list.append(list.empty() ? "" : ", ")
                .append(countOf(delivery.*count, recordNoun(signal)));
    return list;
}

std::map<std::string, std::string> lossesOf(const Deliveries& deliveries) {
    std::map<std::string, std::string> lines;
    for (const auto& [signal, delivery] : deliveries) {
        const std::string name(nameOf(signal));
        if (delivery.refused > 0)
            lines[name + " refused"] =
                fmt::format("the backend refused {}: {}",
                            countOf(delivery.refused, recordNoun(signal)), delivery.refusal);
        if (delivery.rejected > 0)
            lines[name + " rejected"] =
                fmt::format("the backend took the {} but for {}: {}", name,
                            countOf(delivery.rejected,
                                    signal == Signal::Profiles ? "profile" : recordNoun(signal)),
                            delivery.rejection.empty() ? "it gave no reason" : delivery.rejection);
        else if (!delivery.rejection.empty())
            lines[name + " warned of"] =
                fmt::format("the backend took the {}, and warns: {}", name, delivery.rejection);
        for (const auto& note : delivery.notes)
            lines[note] = note;
    }
    if (const auto dropped = listRecords(deliveries, &Delivery::dropped); !dropped.empty())
        lines["dropped"] = fmt::format("the workspace's limit of size or age has dropped data that "
                                       "was never forwarded: {} so far",
                                       dropped);
    return lines;
}

std::vector<std::string> obstaclesOf(const Deliveries& deliveries, std::string_view signalsFlag) {
    const auto add = [](std::string& list, std::string_view between, Signal signal) {
        list.append(list.empty() ? "" : between).append(nameOf(signal));
    };
    std::map<std::string, std::string> takenByUrl;
    for (const auto& [signal, delivery] : deliveries)
        if (!delivery.isUnknownSignal && delivery.sent + delivery.refused > 0)
            add(takenByUrl[delivery.url], ",", signal);
    std::map<std::string, std::string> unknownByUrl;
    std::map<std::string, std::string> signalsByReason;
    for (const auto& [signal, delivery] : deliveries)
        if (delivery.isUnknownSignal && takenByUrl.contains(delivery.url))
            add(unknownByUrl[delivery.url], ", ", signal);
        else if (!delivery.obstacle.empty())
            add(signalsByReason[delivery.obstacle], ", ", signal);
    std::vector<std::string> lines;
    lines.reserve(unknownByUrl.size() + signalsByReason.size());
    for (const auto& [url, names] : unknownByUrl)
        lines.push_back(fmt::format("{} takes no {}; leave them out with {} {}", url, names,
                                    signalsFlag, takenByUrl[url]));
    for (const auto& [reason, names] : signalsByReason)
        lines.push_back(fmt::format("cannot send {}: {}", names, reason));
    return lines;
}

} // namespace spanfire::reception
