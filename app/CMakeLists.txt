spanfire_layer(spanfire_core core PUBLIC spanfire_exports)
target_include_directories(spanfire_core PUBLIC .)
target_link_libraries(spanfire_core PUBLIC $<TARGET_NAME_IF_EXISTS:spanfire_net>)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gui/CMakeLists.txt)
    add_subdirectory(gui)
endif()

spanfire_layer(spanfire_reference reference PUBLIC spanfire_base)
target_include_directories(spanfire_reference PRIVATE .)

# Commands register themselves, so they are compiled into the program, not into a library.
file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp cli/*.h)
add_executable(spanfire main.cpp ${commands})
spanfire_unite_folders(spanfire)
target_link_libraries(spanfire PRIVATE spanfire_core spanfire_layout spanfire_reference
                      $<TARGET_NAME_IF_EXISTS:spanfire_gui>)
# The loader tries each library in turn for some 35,000 symbols, and these define most of them.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT SPANFIRE_SANITIZE)
    target_link_options(spanfire PRIVATE $<TARGET_LINKER_FILE:Qt6::Core> -lstdc++ -lc
                        $<TARGET_LINKER_FILE:Qt6::Widgets> $<TARGET_LINKER_FILE:Qt6::Gui>)
endif()
set_source_files_properties(cli/command.cpp PROPERTIES
                            COMPILE_DEFINITIONS SPANFIRE_VERSION="${PROJECT_VERSION}")
set_target_properties(spanfire PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
