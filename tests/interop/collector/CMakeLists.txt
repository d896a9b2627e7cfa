spanfire_test(collector_test . LABEL interop LINK net_harness)
add_dependencies(collector_test spanfire)
