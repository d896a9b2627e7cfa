spanfire_test(pyroscope_java_test . LABEL interop LINK net_harness)
add_dependencies(pyroscope_java_test spanfire)
