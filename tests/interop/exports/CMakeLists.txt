spanfire_test(exports_interop_test . LABEL interop LINK spanfire_base)
add_dependencies(exports_interop_test spanfire)
