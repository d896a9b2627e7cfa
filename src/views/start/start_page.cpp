#include "views/start/start_page.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QDir>
#include <QKeyEvent>
#include <QPainter>
#include <QPushButton>

#include <span>

namespace spanfire::views {
namespace {

constexpr const char* kTagline = "From a slow request, or a slow release, to the code behind it.";

class StartCard : public QAbstractButton {
public:
    StartCard(Icon icon, const QString& title, const QString& about) : icon_(icon) {
        setText(title);
        setAccessibleDescription(about);
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override { return QSize(16, 6) * fontMetrics().height(); }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            click();
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintEvent(QPaintEvent*) override {
        const auto& colours = theme();
        const double line = fontMetrics().height();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() || underMouse() ? colours.accent : colours.line);
        painter.setBrush(isDown() ? colours.selected : colours.surface);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
        const auto room = QRectF(rect()).adjusted(line, line, -line, 0);
        paintIcon(painter, icon_, {room.topLeft(), QSizeF(1.5, 1.5) * line}, colours.accent);
        painter.setPen(colours.muted);
        painter.drawText(room.adjusted(0, 2.1 * line, 0, 0), Qt::TextWordWrap,
                         accessibleDescription());
        painter.setPen(colours.text);
        painter.setFont(boldFont(scaledFont(font(), 1.15)));
        painter.drawText(QRectF(room.left() + 2 * line, room.top(), room.width(), 1.5 * line),
                         Qt::AlignVCenter, text());
    }

private:
    Icon icon_;
};

QBoxLayout* makeMasthead(const QWidget& page) {
    const int side = page.fontMetrics().height() * 3;
    auto* logo = new QLabel;
    logo->setPixmap(applicationIcon().pixmap(side, side));
    auto* name = plainLabel("Spanfire");
    name->setFont(boldFont(scaledFont(page.font(), 2.4)));
    auto* row = new QHBoxLayout;
    row->setSpacing(side / 6);
    row->addWidget(logo);
    row->addWidget(name, 1);
    return row;
}

} // namespace

StartPage::StartPage(AppState& state, QWidget* parent)
    : QScrollArea(parent), tagline_(plainLabel(kTagline, Tone::Muted)), panels_(new QVBoxLayout),
      recent_(new QVBoxLayout) {
    const int line = fontMetrics().height();
    auto* cards = new QVBoxLayout;
    QBoxLayout* row = nullptr;
    const auto addRow = [&] { cards->addLayout(row = new QHBoxLayout); };
    const auto addCard = [&](Icon icon, const QString& title, const QString& about,
                             ActionId action) {
        auto* card = new StartCard(icon, title, about);
        connect(card, &QAbstractButton::clicked, this, [&state, action] {
            // Listen is a switch, which its card only turns on.
            if (auto* found = state.actions().find(action); found && !found->isChecked())
                found->trigger();
        });
        row->addWidget(card);
    };
    cards->setSpacing(line / 2);
    addRow();
    addCard(Icon::Terminal, "Run a program",
            "Record a Python, Node.js, Java or native program as it is.", ActionId::ReceiverRun);
    addCard(Icon::Download, "Scrape a Go server", "Read its /debug/pprof profiles again and again.",
            ActionId::ReceiverScrape);
    addCard(Icon::Listen, "Listen", "Receive OTLP from a Collector or an SDK, over gRPC and HTTP.",
            ActionId::ReceiverListen);
    addRow();
    addCard(Icon::Open, "Open files",
            "pprof, OTLP and other profiles and traces. Or drop them here.", ActionId::FileOpen);
    auto* backends = new StartCard(Icon::Search, "Connect",
                                   "Pull from Jaeger, Tempo or Pyroscope, or paste a link.");
    connect(backends, &QAbstractButton::clicked, this, &StartPage::connectRequested);
    row->addWidget(backends);
    addCard(Icon::Play, "Try the demo", "A recorded incident: a deploy that made checkout slow.",
            ActionId::FileDemo);

    tagline_->setFont(scaledFont(font(), 1.15));
    recent_->setSpacing(2);
    auto* column = new QVBoxLayout;
    column->setSpacing(line);
    column->addStretch(2);
    column->addLayout(makeMasthead(*this));
    column->addWidget(tagline_);
    column->addLayout(cards);
    column->addLayout(makeDemoLinks());
    column->addLayout(panels_);
    column->addLayout(recent_);
    column->addStretch(3);
    auto* middle = new QWidget;
    middle->setLayout(column);
    middle->setMaximumWidth(52 * line);
    auto* page = new QWidget;
    (new QHBoxLayout(page))->addWidget(middle);
    setWidget(page);
    setWidgetResizable(true);
}

/// The first demo has a card, and these links under it lead to the others.
QBoxLayout* StartPage::makeDemoLinks() {
    auto* row = new QHBoxLayout;
    row->setSpacing(fontMetrics().height() / 4);
    row->addStretch();
    auto* heading = plainLabel("More demos:", Tone::Muted);
    heading->setWordWrap(false);
    row->addWidget(heading);
    for (const auto& demo : std::span(ingest::kDemos).subspan(1)) {
        auto* link = new QPushButton(qs(demo.title));
        link->setProperty("look", "link");
        link->setToolTip("A recorded incident: " + qs(demo.about));
        connect(link, &QPushButton::clicked, this, [this, &demo] { emit demoRequested(&demo); });
        row->addWidget(link);
    }
    return row;
}

void StartPage::setRecent(const QStringList& paths) {
    while (auto* item = recent_->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    if (!paths.isEmpty())
        recent_->addWidget(plainLabel("Recent workspaces", Tone::Muted));
    for (const auto& path : paths) {
        const auto shown = path.startsWith(QDir::homePath() + '/')
                               ? "~" + path.mid(QDir::homePath().size())
                               : path;
        auto* button = new QPushButton(plainButtonText(
            fontMetrics().elidedText(shown, Qt::ElideMiddle, 46 * fontMetrics().height())));
        button->setProperty("look", "link");
        connect(button, &QPushButton::clicked, this, [this, path] { emit openRequested(path); });
        recent_->addWidget(button);
    }
}

void StartPage::setLoading(bool loading) {
    tagline_->setText(loading ? "Opening…" : kTagline);
}

void StartPage::setReceiverPanel(QWidget* panel) {
    panels_->addWidget(panel);
}

} // namespace spanfire::views
