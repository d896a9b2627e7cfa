#pragma once

#include "core/receiver.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace spanfire::core {

/// A running receiver with a workspace file of its own, as the command line uses one.
class Serving {
public:
    static Result<std::unique_ptr<Serving>> start(reception::Settings settings,
                                                  const std::filesystem::path& workspace);

    Receiver& receiver() { return *receiver_; }
    const Receiver& receiver() const { return *receiver_; }
    ingest::Ingest& ingest() { return *ingest_; }
    const store::Workspace& workspace() const { return ingest_->workspace(); }

private:
    /// Outlives the receiver, because its commits trigger the receiver's replies.
    std::optional<ingest::Ingest> ingest_;
    std::unique_ptr<Receiver> receiver_;
};

} // namespace spanfire::core
