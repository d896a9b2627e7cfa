spanfire_layer(spanfire_formats . PUBLIC spanfire_data
               PRIVATE ZLIB::ZLIB PkgConfig::zstd PkgConfig::snappy simdjson::simdjson
                       absl::flat_hash_map absl::strings)
