#pragma once

#include "cli/command.h"
#include "model/reception/settings.h"

namespace spanfire::cli {

/// The flags that `serve` and the window's `--listen` share.
void addReceiverFlags(Flags& flags, reception::Settings& settings);

/// Those of them that `run` has too. The help gives the settings' present values as the defaults.
void addScrapeFlags(Flags& flags, reception::Settings& settings);

/// After parsing. Forwarding's other flags would do nothing without its URL.
Result<void> checkReceiverFlags(const reception::Settings& settings);

} // namespace spanfire::cli
