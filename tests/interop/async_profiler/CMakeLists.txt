spanfire_test(async_profiler_test . LABEL interop LINK net_harness)
add_dependencies(async_profiler_test spanfire)
