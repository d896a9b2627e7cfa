#include "cli/receiver_flags.h"

namespace spanfire::cli {

void addReceiverFlags(Flags& flags, reception::Settings& settings) {
    for (const auto& option : reception::options()) {
        flags.heading(option.isForForwarding() ? "Forwarding" : "Receiver");
        const auto usual = option.text({});
        flags.parsed(
            option.flag, option.valueName,
            [&](std::string_view value) { return option.apply(settings, value); },
            usual.empty() ? std::string(option.help)
                          : fmt::format("{} (default {})", option.help, usual));
    }
    flags.heading("Options");
}

Result<void> checkReceiverFlags(const reception::Settings& settings) {
    if (settings.forward.url.empty() && settings.forward != reception::Destination{})
        return fail(Errc::Usage, "the flags for forwarding need --forward URL");
    return reception::validate(settings);
}

} // namespace spanfire::cli
