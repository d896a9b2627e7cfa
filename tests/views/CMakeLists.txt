spanfire_test(views_test . OWN_MAIN LINK spanfire_gui net_harness Qt6::Test simdjson::simdjson)
target_precompile_headers(views_test PRIVATE <QApplication> <QLabel> <QMainWindow> <QTableView>
                          <QTimer> <gmock/gmock.h> <filesystem> <fmt/core.h> <tl/expected.hpp>)
add_dependencies(views_test spanfire spanfire-window)
