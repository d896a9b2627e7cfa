#include "gui/url_dialog.h"

#include "core/sources.h"
#include "gui/main_window.h"
#include "model/base/text.h"
#include "net/client/fetch.h"
#include "views/widgets/labels.h"

#include <QInputDialog>
#include <QSettings>

namespace spanfire::gui {
namespace {

constexpr int kMostRecentUrls = 8;

} // namespace

UrlDialog::UrlDialog(MainWindow& window) : window_(window) {
    if (window.remembers())
        recent_ = QSettings().value("urls").toStringList();
}

void UrlDialog::ask() {
    auto* dialog = new QInputDialog(&window_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Open URL");
    dialog->setLabelText("A profile or a trace, such as "
                         "http://localhost:6060/debug/pprof/profile?seconds=5");
    dialog->setComboBoxEditable(true);
    dialog->setComboBoxItems(recent_);
    dialog->setTextValue(recent_.value(0));
    QObject::connect(dialog, &QInputDialog::textValueSelected, &window_,
                     [this](const QString& url) { fetch(url.trimmed()); });
    dialog->open();
}

void UrlDialog::fetchAgain() {
    recent_.isEmpty() ? ask() : fetch(recent_[0]);
}

void UrlDialog::fetch(QString url) {
    if (url.isEmpty())
        return;
    if (!url.contains("://"))
        url.prepend("http://");
    recent_.removeAll(url);
    recent_.prepend(url);
    recent_ = recent_.mid(0, kMostRecentUrls);
    if (window_.remembers()) {
        QStringList withoutPasswords;
        for (const auto& each : recent_)
            withoutPasswords.append(views::qs(core::shownName(each.toStdString())));
        QSettings().setValue("urls", withoutPasswords);
    }
    window_.session().open({url.toStdString()});
}

std::optional<std::string> previousFetch(const std::string& source) {
    const auto mark = source.find('#');
    const auto number = mark == source.npos ? std::nullopt : parseInt<int>(source.substr(mark + 1));
    if (!net::isUrl(source) || number.value_or(0) < 2)
        return std::nullopt;
    return source.substr(0, mark) + (*number == 2 ? "" : fmt::format("#{}", *number - 1));
}

} // namespace spanfire::gui
