spanfire_test(profilers_test . LABEL interop LINK spanfire_formats)
add_dependencies(profilers_test spanfire)
