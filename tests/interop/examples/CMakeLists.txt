spanfire_test(examples_test . LABEL interop LINK net_harness)
add_dependencies(examples_test spanfire)
