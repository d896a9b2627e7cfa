#include "support/files.h"
#include "views/widgets/theme.h"

#include <QApplication>
#include <QFont>
#include <gmock/gmock.h>

#include <clocale>

int main(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    const spanfire::test::TempDir home;
    qputenv("XDG_CONFIG_HOME", (home / "config").c_str());
    qputenv("XDG_DATA_HOME", (home / "data").c_str());
    qputenv("XDG_RUNTIME_DIR", home.path().c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("spanfire");
    QApplication::setFont(QFont("DejaVu Sans", 9));
    spanfire::views::Themes::instance().choose(spanfire::views::ThemeChoice::Light);
    return RUN_ALL_TESTS();
}
