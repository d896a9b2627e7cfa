spanfire_test(jaeger_test . LABEL interop LINK net_harness)
add_dependencies(jaeger_test spanfire)
