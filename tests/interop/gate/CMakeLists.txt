spanfire_test(gate_test . LABEL interop)
add_dependencies(gate_test spanfire)
