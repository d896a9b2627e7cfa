#pragma once

#include "model/base/result.h"
#include "model/data/dictionary.h"
#include "model/data/span.h"

#include <span>
#include <string>
#include <vector>

/// The identities of records, and the `keys` column of the `block` table that stores them.
namespace spanfire::store {

/// A record's identity. What has a key that the workspace knows is not stored again.
using Key = std::uint64_t;

/// Keeps the keys of different signals apart.
enum class KeySalt : std::uint64_t { Span = 1, Log = 2, Metric = 3, Symbol = 4 };

/// Ids alone do not identify a span: a server may use its client's. So its service, name, kind and
/// start count too, as coarsely as a trip through Jaeger or Zipkin leaves them.
std::vector<Key> spanKeys(const data::Dictionary& dictionary, std::span<const data::Span> spans);

/// Eight bytes a key, and then their checksum. Hashes do not compress.
std::string encodeKeys(std::span<const Key> keys);
/// `format` is the workspace's: format 1 has no checksum.
Result<std::vector<Key>> decodeKeys(std::string_view stored, std::int64_t format);

/// SQL for the number of records in a row of `block`, in the current format.
inline constexpr std::string_view kRecordsInBlock = "(length(keys) / 8 - 1)";

} // namespace spanfire::store
