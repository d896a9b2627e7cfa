cmake_minimum_required(VERSION 3.25)
project(Spanfire VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Flame graphs linked to traces")

option(BUILD_TESTING "Build the tests" ON)
option(SPANFIRE_WERROR "Treat compiler warnings as errors" OFF)
set(SPANFIRE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(proto)
add_subdirectory(src/model)
add_subdirectory(src/net)
add_subdirectory(src/views)
add_subdirectory(app)
add_subdirectory(installer)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
