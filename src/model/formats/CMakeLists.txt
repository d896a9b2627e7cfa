find_package(LibArchive REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
spanfire_layer(spanfire_formats . PUBLIC spanfire_data
               PRIVATE ZLIB::ZLIB PkgConfig::zstd PkgConfig::snappy LibArchive::LibArchive
                       simdjson::simdjson absl::flat_hash_map absl::strings)
