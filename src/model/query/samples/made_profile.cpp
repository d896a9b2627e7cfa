#include "model/query/samples/made_profile.h"

namespace spanfire::query {

std::shared_ptr<const Dataset> datasetOfProfile(const data::Dictionary& dictionary,
                                                data::Profile profile) {
    const auto rows = static_cast<std::uint32_t>(profile.samples.size());
    profile.samples.attributes.resize(rows);
    profile.samples.link.resize(rows);
    auto snapshot = std::make_shared<store::Snapshot>();
    snapshot->dictionary = snapshot->storedDictionary = dictionary;
    snapshot->profiles.push_back(
        {std::make_shared<const data::Profile>(std::move(profile)),
         std::make_shared<const std::vector<std::uint32_t>>(std::vector{0U, rows})});
    auto made = std::make_shared<const Dataset>(std::move(snapshot));
    made->warm();
    return made;
}

} // namespace spanfire::query
