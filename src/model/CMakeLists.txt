# Each layer knows only those above it.
spanfire_layer(spanfire_base base PUBLIC fmt::fmt tl::expected Threads::Threads
               PRIVATE PkgConfig::xxhash absl::time)
spanfire_layer(spanfire_data data PUBLIC spanfire_base PRIVATE PkgConfig::xxhash)
add_subdirectory(formats)
spanfire_layer(spanfire_store store PUBLIC spanfire_data
               PRIVATE SQLite::SQLite3 PkgConfig::zstd absl::flat_hash_set)
spanfire_layer(spanfire_ingest ingest PUBLIC spanfire_store spanfire_formats)
spanfire_layer(spanfire_reception reception PUBLIC spanfire_ingest)
spanfire_layer(spanfire_query query PUBLIC spanfire_store
               PRIVATE PkgConfig::re2 absl::flat_hash_map)
spanfire_layer(spanfire_analysis analysis PUBLIC spanfire_query PRIVATE absl::flat_hash_map)
spanfire_layer(spanfire_layout layout PUBLIC spanfire_analysis)
