#pragma once

#include "model/store/new_rows.h"

#include <cstdint>
#include <vector>

/// From the rows that store one profile to that profile.
namespace spanfire::store {

void readChunks(Database& database, NewRows::Profile& stored);

/// Everything but the chunks, whose columns get their size. Its ids are not checked yet.
Result<void> decodeOutline(const NewRows::Profile& stored, data::Profile& profile,
                           std::vector<std::uint32_t>& linkRows);

/// The whole of it on this thread, checked against its segment's dictionary.
Result<data::Profile> decodeProfile(const NewRows::Profile& stored,
                                    const data::Dictionary& dictionary);

} // namespace spanfire::store
