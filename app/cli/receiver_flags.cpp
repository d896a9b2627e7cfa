#include "cli/receiver_flags.h"

namespace spanfire::cli {

void addReceiverFlags(Flags& flags, reception::Settings& settings) {
    flags.heading("Receiver");
    for (const auto& option : reception::options()) {
        const auto usual = option.text({});
        flags.parsed(
            option.flag, option.valueName,
            [&](std::string_view value) { return option.apply(settings, value); },
            usual.empty() ? std::string(option.help)
                          : fmt::format("{} (default {})", option.help, usual));
    }
    flags.heading("Options");
}

} // namespace spanfire::cli
