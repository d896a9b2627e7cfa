spanfire_layer(spanfire_gui . PUBLIC spanfire_views spanfire_core)
set_target_properties(spanfire_gui PROPERTIES AUTOMOC ON)
target_precompile_headers(spanfire_gui REUSE_FROM spanfire_views)
set_source_files_properties(help_actions.cpp PROPERTIES
                            COMPILE_DEFINITIONS SPANFIRE_VERSION="${PROJECT_VERSION}")

file(GLOB demo CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/demo/*
     ${PROJECT_SOURCE_DIR}/resources/demos/*/*)
qt_add_resources(spanfire_gui demo PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${demo})
