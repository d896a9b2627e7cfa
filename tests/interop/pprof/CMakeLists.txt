spanfire_test(go_pprof_test . LABEL interop LINK spanfire_formats)
add_dependencies(go_pprof_test spanfire)
