# Generated messages for what Spanfire writes: replies, exports and test inputs. The readers in
# src/model/formats do not use them. The lite runtime has no descriptors to register at start-up.
file(GLOB schemas CONFIGURE_DEPENDS *.proto)
set(generated "")
foreach(schema ${schemas})
    get_filename_component(name ${schema} NAME_WE)
    list(APPEND generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.cc
                          ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.h)
endforeach()
add_custom_command(OUTPUT ${generated} DEPENDS ${schemas}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. ${schemas}
    COMMENT "Generating protobuf messages")

# Everything that is generated before compiling, and so before linting.
add_custom_target(spanfire_generated DEPENDS ${generated})

add_library(spanfire_proto STATIC ${generated})
add_dependencies(spanfire_proto spanfire_generated)
target_include_directories(spanfire_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(spanfire_proto PRIVATE -w)
target_link_libraries(spanfire_proto PUBLIC protobuf::libprotobuf-lite)
