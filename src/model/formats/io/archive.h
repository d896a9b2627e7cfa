#pragma once

#include "model/formats/io/input.h"

#include <functional>
#include <string_view>

namespace spanfire::formats {

/// A zip or a tar file.
bool isArchive(std::string_view head);

/// Visits the files in an archive, less the hidden ones. Nothing is written to disk.
void forEachMember(Input& input, const std::function<void(std::string_view, ByteSource)>& visit);

} // namespace spanfire::formats
