#include "views/receiver/receiver_overview.h"

#include "model/query/records.h"
#include "model/reception/wording.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

namespace spanfire::views {
namespace {

void showText(QLabel* label, const QString& text) {
    if (label->text() != text) // Setting it would clear what the user has selected.
        label->setText(text);
    label->setVisible(!text.isEmpty());
}

} // namespace

ReceiverOverview::ReceiverOverview(const ReceiverState& receiver)
    : receiver_(receiver), headline_(plainLabel({}, Tone::Strong)), addresses_(plainLabel()),
      check_(plainLabel({}, Tone::Muted)), warnings_(plainLabel({}, Tone::Warning)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    for (auto* label : {headline_, addresses_, check_, warnings_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        column->addWidget(label);
    }
    auto* buttons = new QHBoxLayout;
    column->addLayout(buttons);
    const auto addButton = [&](const char* text, ActionId action, Icon picture = Icon::None) {
        auto* button = new QPushButton(picture == Icon::None ? QIcon() : icon(picture), text);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this,
                [this, action] { receiver_.app().actions().trigger(action); });
        buttons->addWidget(button);
        return button;
    };
    addButton("Copy Collector configuration", ActionId::ReceiverCopyCollector, Icon::Copy)
        ->setToolTip("Copy a whole configuration that forwards all four signals here");
    addButton("Copy OTEL_ variables", ActionId::ReceiverCopyEnvironment, Icon::Copy)
        ->setToolTip("Copy the shell lines that make an SDK send here");
    buttons->addStretch();
    addButton("Settings…", ActionId::ReceiverSettings);
    listen_ = addButton("", ActionId::ReceiverListen);

    connect(&receiver, &ReceiverState::changed, this, &ReceiverOverview::refresh);
    refresh();
}

void ReceiverOverview::refresh() {
    const auto& settings = receiver_.listening();
    const auto advice = reception::adviceOn(receiver_.status());
    showText(headline_, settings ? qs(advice.headline) : listeningText(receiver_));
    const auto& forwarded = receiver_.status().forwarded;
    auto places = settings ? listeningText(receiver_) : QString();
    if (settings && !settings->forward.url.empty())
        places += ", and forwarding to " + qs(settings->forward.url);
    showText(addresses_, places);
    showText(check_, settings ? sentence(advice.check)
                              : "Listen to take OTLP from a Collector or straight from an SDK.");
    QStringList warnings;
    if (settings)
        for (const auto& warning : reception::exposureWarnings(*settings))
            warnings << sentence(warning);
    if (const auto& dropped = query::droppedFrom(*receiver_.app().data()); dropped.segments > 0)
        warnings << sentence(reception::describe(dropped));
    for (const auto& obstacle : settings ? obstaclesOf(forwarded) : std::vector<std::string>())
        warnings << sentence(obstacle);
    if (settings && !receiver_.status().tlsObstacle.empty())
        warnings << sentence(receiver_.status().tlsObstacle);
    for (const auto& target : receiver_.status().scraped)
        if (settings && !target.obstacle.empty())
            warnings << sentence(reception::describeObstacle(target));
    for (const auto& [topic, loss] : lossesOf(forwarded))
        warnings << sentence(loss);
    showText(warnings_, warnings.join('\n'));
    listen_->setText(settings ? "Stop" : "Listen");
}

} // namespace spanfire::views
