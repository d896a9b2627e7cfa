#pragma once

#include <QStringList>

#include <optional>
#include <string>

namespace spanfire::gui {

class MainWindow;

/// Asks for an http(s) URL, offering the recent ones, and opens what is there.
class UrlDialog {
public:
    explicit UrlDialog(MainWindow& window);

    void ask();
    /// The last URL; it asks if there is none.
    void fetchAgain();

private:
    void fetch(QString url);

    MainWindow& window_;
    QStringList recent_;
};

/// The source that a URL's fetch before this one gave: "URL#2" for "URL#3", and "URL" for "URL#2".
std::optional<std::string> previousFetch(const std::string& source);

} // namespace spanfire::gui
