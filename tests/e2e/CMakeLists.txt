spanfire_test(e2e_test . LINK spanfire_store simdjson::simdjson)
add_dependencies(e2e_test spanfire)
