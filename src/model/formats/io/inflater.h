#pragma once

#include "model/formats/compression.h"
#include "model/formats/io/input.h"

#include <string>
#include <string_view>

namespace spanfire::formats {

/// Unpacks `packed`, which must outlive the source. Not for snappy blocks, which cannot stream.
ByteSource inflater(Compression compression, Input& packed);

/// `inflate`, failing with a `Refusal`.
std::string inflateOrRefuse(Compression compression, std::string_view bytes,
                            std::size_t limitBytes);

/// Snappy's framing format, of which libsnappy knows nothing.
inline constexpr std::string_view kSnappyMagic{"\xff\x06\0\0sNaPpY", 10};
std::string snappyFrames(std::string_view bytes);

} // namespace spanfire::formats
