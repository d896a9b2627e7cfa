spanfire_test(java_agent_test . LABEL interop LINK net_harness)
add_dependencies(java_agent_test spanfire)
