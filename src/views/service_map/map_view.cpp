#include "views/service_map/map_view.h"

#include "model/analysis/explain/findings.h"
#include "model/base/units.h"
#include "views/entities/entity_page.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

namespace spanfire::views {
namespace {

QString noteOnMap(const MapPicture& picture) {
    const auto has = [&](query::Peer::Kind kind) {
        return std::ranges::count(picture.map.nodes, kind, &analysis::ServiceMap::Node::kind) > 0;
    };
    QStringList notes;
    if (picture.nodesLeftOut + picture.callsLeftOut > 0)
        notes.append(qs(fmt::format("the quietest {} and {} are left out",
                                    countOf(std::int64_t(picture.nodesLeftOut), "service"),
                                    countOf(std::int64_t(picture.callsLeftOut), "arrow"))));
    if (has(query::Peer::Kind::Silent))
        notes.append("hatched: sends no telemetry");
    if (has(query::Peer::Kind::Store))
        notes.append("round: database or queue");
    notes.append("double-click to zoom in");
    return "· " + notes.join(" · ");
}

QString titleOfMap(const analysis::ServiceMap& map) {
    return qs(countOf(
        std::ranges::count_if(
            map.nodes, [](const auto& node) { return node.kind != query::Peer::Kind::Store; }),
        "service"));
}

QString subtitleOfNode(const analysis::ServiceMap::Node& node) {
    return node.kind == query::Peer::Kind::Silent  ? "Silent: it sends no telemetry"
           : node.kind == query::Peer::Kind::Store ? "Database or queue"
                                                   : "Service";
}

} // namespace

MapView::MapView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this),
      blamer_(state, this, QueryRunner::Dim::No), canvas_(new MapCanvas(state)),
      panel_(new ContentOrReason(canvas_)), title_(new ElidedLabel(Tone::Strong)),
      note_(new ElidedLabel(Tone::Muted)), blamed_(new QPushButton) {
    setFocusProxy(panel_);
    blamed_->setProperty("look", "link");
    blamed_->setIcon(icon(Icon::Error));
    blamed_->setFocusPolicy(Qt::TabFocus);
    blamed_->setMinimumWidth(1);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    header->addWidget(blamed_);
    blamed_->hide();
    connect(blamed_, &QPushButton::clicked, this, [this] {
        if (const auto node = canvas_->blamedNode()) {
            choose(picture_, *node);
            canvas_->zoomTo(*node);
        }
    });
    connect(canvas_, &MapCanvas::picked, this, [this](std::optional<MapItem> item) {
        item ? choose(picture_, *item) : chooseNothing();
    });
    connect(&state, &AppState::selectionChanged, this, &MapView::refresh);
    refresh();
    findBlame();
}

void MapView::refresh() {
    runner_.start([selection = state_.selection(), layouts = layouts_](
                      const query::Dataset& data,
                      std::stop_token stop) { return mapPicture(data, selection, *layouts, stop); },
                  [this](Result<MapPicture> picture, const DatasetPtr& data) {
                      showPicture(std::move(picture), data);
                  });
}

void MapView::findBlame() {
    blamer_.start(
        [](const query::Dataset& data, std::stop_token stop) {
            return analysis::explain(data, {}, {}, stop).map([](const auto& explained) {
                return analysis::blameOf(explained.findings);
            });
        },
        [this](const Result<analysis::Blame>& blame, const DatasetPtr&) {
            blame_ = blame.value_or(analysis::Blame{});
            showBlame();
        });
}

void MapView::showPicture(Result<MapPicture> picture, const DatasetPtr& data) {
    const bool hasMap = picture && picture->layout;
    picture_ = hasMap ? std::make_shared<const MapPicture>(std::move(*picture)) : nullptr;
    if (hasMap)
        panel_->showContent();
    else if (!picture)
        panel_->showError(picture.error());
    else if (data->spans().size() == 0)
        panel_->showReason("No spans yet. Open traces, or press Listen.");
    else
        panel_->showReason("No span matches the selection.",
                           {{"Clear the selection", [this] { state_.select({}); }}});
    canvas_->setPicture(picture_);
    title_->setText(hasMap ? titleOfMap(picture_->map) : "No services");
    note_->setText(hasMap ? noteOnMap(*picture_) : "");
    showBlame();
}

void MapView::showBlame() {
    canvas_->setBlame(blame_);
    blamed_->setText(plainButtonText("To blame: " + qs(blame_.service)));
    blamed_->setToolTip(
        plainTooltip("The first finding about all of the data. Click to select the service.",
                     qs(blame_.reason)));
    blamed_->setVisible(canvas_->blamedNode().has_value());
}

/// What was chosen in another service would leave nothing here, so only the time range stays.
void MapView::choose(const std::shared_ptr<const MapPicture>& picture, MapItem item) {
    auto page = pageOf(picture, item);
    const auto& now = state_.selection();
    const bool wasComparing = state_.comparison().has_value();
    state_.compare(std::nullopt, {.type = now.type,
                                  .kind = now.kind,
                                  .fromNs = now.fromNs,
                                  .toNs = now.toNs,
                                  .where = picture->matchersOf(item),
                                  .hide = now.hide,
                                  .hideLibraries = now.hideLibraries});
    state_.selectFrame({});
    state_.inspect(std::move(page));
    if (wasComparing)
        state_.raise(ViewId::Flame);
}

void MapView::chooseNothing() {
    auto selection = state_.selection();
    if (!picture_->itemSelectedBy(selection.where) || state_.comparison())
        return;
    selection.where = analysis::mapContext(selection).where;
    state_.select(std::move(selection));
    state_.inspect(Inspected{});
}

DetailsPage MapView::pageOf(const std::shared_ptr<const MapPicture>& picture, MapItem item) {
    const auto& map = picture->map;
    const auto link = [&](const std::string& name, MapItem target) {
        const auto& traffic = picture->trafficOf(target);
        return DetailsRow{.key = qs(name),
                          .value = qs(fmt::format("{}, p95 {}", rateText(traffic),
                                                  formatDuration(double(traffic.p95Ns)))),
                          .open = [this, picture, target] { choose(picture, target); },
                          .isError = traffic.errors > 0};
    };
    if (item.kind == MapItem::Kind::Call) {
        const auto& call = map.calls[item.at];
        return {qs(picture->nameOf(item)),
                "Calls, as the caller saw them",
                {trafficSection("Calls", call.traffic),
                 {"Between",
                  {link(map.nodes[call.from].label(), {MapItem::Kind::Node, call.from}),
                   link(map.nodes[call.to].label(), {MapItem::Kind::Node, call.to})}}}};
    }
    const auto& node = map.nodes[item.at];
    DetailsSection callers{"Called by"};
    DetailsSection callees{"Calls"};
    for (std::size_t at = 0; at < map.calls.size(); ++at) {
        const auto& call = map.calls[at];
        if (call.to == item.at)
            callers.rows.push_back(link(map.nodes[call.from].label(), {MapItem::Kind::Call, at}));
        if (call.from == item.at)
            callees.rows.push_back(link(map.nodes[call.to].label(), {MapItem::Kind::Call, at}));
    }
    return {qs(node.label()),
            subtitleOfNode(node),
            {trafficSection(node.sendsSpans ? "Requests" : "Calls to it", node.traffic), callers,
             callees}};
}

} // namespace spanfire::views
