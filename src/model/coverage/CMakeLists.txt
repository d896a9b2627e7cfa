spanfire_layer(spanfire_coverage . PUBLIC spanfire_base PRIVATE absl::strings)
target_link_libraries(spanfire_analysis PUBLIC spanfire_coverage)
