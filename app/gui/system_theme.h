#pragma once

#include <QObject>
#include <QtDBus/QDBusVariant>

namespace spanfire::gui {

/// Tells `views::Themes` whether the desktop is dark, now and when that changes. Qt 6.4 does not
/// know, so this asks the desktop portal, and else goes by the desktop's palette.
class SystemTheme : public QObject {
    Q_OBJECT
public:
    /// Before a theme is chosen, while the application still has the desktop's palette.
    SystemTheme();

private slots:
    void settingChanged(const QString& group, const QString& key, const QDBusVariant& value);

private:
    bool paletteIsDark_;
};

} // namespace spanfire::gui
