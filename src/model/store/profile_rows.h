#pragma once

#include "model/store/new_rows.h"

#include <cstdint>
#include <vector>

/// Decodes a profile from the rows that store it.
namespace spanfire::store {

void readChunks(Database& database, NewRows::Profile& stored);

/// Everything but the chunks, whose columns get their size. Its ids are not checked yet.
Result<void> decodeOutline(const NewRows::Profile& stored, data::Profile& profile,
                           std::vector<std::uint32_t>& linkRows);

/// Decodes the whole profile on this thread, and checks it against its segment's dictionary.
Result<data::Profile> decodeProfile(const NewRows::Profile& stored,
                                    const data::Dictionary& dictionary);

} // namespace spanfire::store
