find_package(LibArchive REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
spanfire_layer(spanfire_formats . PUBLIC spanfire_data
               PRIVATE ZLIB::ZLIB PkgConfig::zstd PkgConfig::snappy PkgConfig::lz4
                       LibArchive::LibArchive simdjson::simdjson absl::flat_hash_map absl::strings)
