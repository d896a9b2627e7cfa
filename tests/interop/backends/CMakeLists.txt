spanfire_test(pull_test . LABEL interop LINK net_harness)
add_dependencies(pull_test spanfire)
