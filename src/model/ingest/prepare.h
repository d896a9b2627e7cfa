#pragma once

#include "model/store/entry.h"

namespace spanfire::ingest {

/// Does all the work on a batch that needs no workspace, so that it can run on any thread:
/// sorting, compressing, and giving each record the key by which a repeat is known.
store::Entry prepare(data::Batch batch, store::Arrival arrival);

/// Roughly what an entry holds in memory.
std::size_t memoryBytes(const store::Entry& entry);

} // namespace spanfire::ingest
