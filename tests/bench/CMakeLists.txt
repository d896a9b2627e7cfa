# The parts of ./dev bench that need the window or a gRPC client; bench.py runs it.
add_executable(spanfire_bench main.cpp sender.cpp timed_window.cpp profile_figures.cpp window_figures.cpp)
spanfire_unite_folders(spanfire_bench)
set_target_properties(spanfire_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(spanfire_bench PRIVATE spanfire_gui net_harness Qt6::Test)
