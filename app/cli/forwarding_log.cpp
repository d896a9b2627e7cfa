#include "cli/forwarding_log.h"

#include "cli/command.h"

namespace spanfire::cli {

void ForwardingLog::update(const reception::Deliveries& deliveries) {
    constexpr std::chrono::seconds kQuiet(60);
    for (const auto& [topic, line] : lossesOf(deliveries))
        tell(topic, line, kQuiet);
    for (const auto& [signal, delivery] : deliveries) {
        const std::string name(nameOf(signal));
        if (!delivery.obstacle.empty()) {
            if (tell(name, fmt::format("{} wait in the workspace: {}", name, delivery.obstacle),
                     kQuiet))
                heldUp_.insert(signal);
        } else if (heldUp_.erase(signal) > 0) {
            warn(fmt::format("forwarding: {} get through again", name));
            told_[name].line.clear();
        }
    }
}

void ForwardingLog::close(const reception::Deliveries& deliveries) {
    for (const auto& [topic, line] : lossesOf(deliveries))
        tell(topic, line, {});
    if (const auto waiting = listRecords(deliveries, &reception::Delivery::waiting);
        !waiting.empty())
        warn(fmt::format("forwarding: left in the workspace for the next start: {}", waiting));
}

bool ForwardingLog::tell(const std::string& topic, const std::string& line,
                         std::chrono::seconds quiet) {
    const auto now = std::chrono::steady_clock::now();
    const auto [told, isNew] = told_.try_emplace(topic);
    if (!isNew && (told->second.line == line || now - told->second.at < quiet))
        return false;
    told->second = {line, now};
    warn("forwarding: " + line);
    return true;
}

} // namespace spanfire::cli
