# spanfire_layer(NAME FOLDER [PUBLIC lib...] [PRIVATE lib...])
# A static library of every source under FOLDER. It links only what it names, so a layer that
# reaches past its place fails to link in its own tests.
function(spanfire_layer name folder)
    cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    add_library(${name} STATIC ${sources} ${CMAKE_CURRENT_LIST_FILE})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
