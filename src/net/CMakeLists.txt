find_package(Boost 1.74 REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL 3 REQUIRED)
add_library(re2::re2 ALIAS PkgConfig::re2) # gRPC sees that re2 was found, and expects this name.
find_package(gRPC CONFIG REQUIRED)
pkg_check_modules(jose REQUIRED IMPORTED_TARGET cjose jansson)

spanfire_layer(spanfire_net . PUBLIC spanfire_exports spanfire_reception spanfire_coverage
               PRIVATE spanfire_proto gRPC::grpc++ Boost::headers OpenSSL::SSL CURL::libcurl
                       PkgConfig::jose PkgConfig::re2 absl::strings)
if(SPANFIRE_SANITIZE STREQUAL "thread")
    # Asio has fences, which ThreadSanitizer cannot follow, beside the locks that it can.
    target_compile_options(spanfire_net PRIVATE -Wno-tsan)
endif()
