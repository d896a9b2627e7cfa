spanfire_test(mcp_sdk_test . LABEL interop LINK spanfire_base)
add_dependencies(mcp_sdk_test spanfire)
