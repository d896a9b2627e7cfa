#include "cli/receiver_flags.h"

namespace spanfire::cli {
namespace {

void addReceiverOption(Flags& flags, const reception::Option& option,
                       reception::Settings& settings) {
    flags.heading(option.isForForwarding() ? "Forwarding"
                  : option.isForScraping() ? "Scraping"
                                           : "Receiver");
    const auto usual = option.text(settings);
    flags.parsed(
        option.flag, option.valueName,
        [&](std::string_view value) { return option.apply(settings, value); },
        usual.empty() ? std::string(option.help)
                      : fmt::format("{} (default {})", option.help, usual));
    flags.heading("Options");
}

} // namespace

void addReceiverFlags(Flags& flags, reception::Settings& settings) {
    for (const auto& option : reception::options())
        addReceiverOption(flags, option, settings);
}

void addScrapeFlags(Flags& flags, reception::Settings& settings) {
    for (const auto& option : reception::options())
        if (option.isForScraping())
            addReceiverOption(flags, option, settings);
}

Result<void> checkReceiverFlags(const reception::Settings& settings) {
    if (settings.forward.url.empty() && settings.forward != reception::Destination{})
        return fail(Errc::Usage, "the flags for forwarding need --forward URL");
    return reception::validate(settings);
}

} // namespace spanfire::cli
