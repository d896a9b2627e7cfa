#include "core/serving.h"

namespace spanfire::core {

Result<std::unique_ptr<Serving>> Serving::start(reception::Settings settings,
                                                const std::filesystem::path& workspace) {
    auto receiver = Receiver::open(std::move(settings));
    SPANFIRE_TRY(receiver);
    const auto opened = store::Workspace::open(workspace, store::Access::Write);
    SPANFIRE_TRY(opened);
    auto serving = std::make_unique<Serving>();
    serving->receiver_ = *std::move(receiver);
    SPANFIRE_TRY(serving->receiver_->start(serving->ingest_.emplace(*opened)));
    return serving;
}

} // namespace spanfire::core
