spanfire_test(sdk_test . LABEL interop LINK net_harness)
add_dependencies(sdk_test spanfire)
