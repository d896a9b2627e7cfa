spanfire_test(runtimes_test . LABEL interop LINK net_harness)
add_dependencies(runtimes_test spanfire)
