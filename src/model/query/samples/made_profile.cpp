#include "model/query/samples/made_profile.h"

namespace spanfire::query {

std::shared_ptr<const Dataset> datasetOfProfile(const data::Dictionary& dictionary,
                                                data::Profile profile) {
    const auto rows = static_cast<std::uint32_t>(profile.samples.size());
    profile.samples.attributes.resize(rows);
    profile.samples.link.resize(rows);
    auto made =
        std::make_shared<const Dataset>(store::snapshotOfProfile(dictionary, std::move(profile)));
    made->warm();
    return made;
}

} // namespace spanfire::query
