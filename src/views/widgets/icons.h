#pragma once

#include <QColor>
#include <QIcon>

class QPainter;

namespace spanfire::views {

enum class Icon {
    None,
    Open,
    Save,
    Listen,
    Back,
    Forward,
    Down,
    Right,
    Expand,
    Collapse,
    Compare,
    Swap,
    Search,
    Close,
    Copy,
    Error,
    Warning,
    Info,
    Check,
    Flame,
    Trace,
    Log,
    Metric,
    Service,
    Host,
    Box,
    Tag,
    Silent,
    Follow,
    Play,
    Pause,
    Terminal,
    Download,
    Trash,
    More,
    Note,
    Maximise,
    Restore,
};

/// Vectors, drawn in the current theme's colours.
QIcon icon(Icon which);
void paintIcon(QPainter& painter, Icon which, const QRectF& square, const QColor& colour = {});
QIcon applicationIcon();

} // namespace spanfire::views
