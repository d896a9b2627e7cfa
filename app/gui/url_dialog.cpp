#include "gui/url_dialog.h"

#include "gui/main_window.h"

#include <QInputDialog>

namespace spanfire::gui {

void askForUrl(MainWindow& window) {
    auto* dialog = new QInputDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Open URL");
    dialog->setLabelText("A profile or a trace, such as "
                         "http://localhost:6060/debug/pprof/profile?seconds=5");
    QObject::connect(dialog, &QInputDialog::textValueSelected, &window, [&window](QString url) {
        url = url.trimmed();
        if (!url.isEmpty())
            window.session().open({(url.contains("://") ? url : "http://" + url).toStdString()});
    });
    dialog->open();
}

} // namespace spanfire::gui
