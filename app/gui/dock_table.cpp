#include "gui/dock_table.h"

#include "gui/features.h"
#include "views/breakdown/breakdown_view.h"
#include "views/compare/compare_view.h"
#include "views/details/details_view.h"
#include "views/entities/entities_view.h"
#include "views/findings/findings_view.h"
#include "views/flame/flame_view.h"
#include "views/functions/functions_view.h"
#include "views/logs/logs_view.h"
#include "views/operations/operations_view.h"
#include "views/query/query_view.h"
#include "views/source/source_view.h"
#include "views/spans/spans_view.h"
#include "views/threads/threads_view.h"
#include "views/time_strip/time_strip_view.h"
#include "views/timeline/timeline_view.h"
#include "views/tree/tree_view.h"

namespace spanfire::gui {
namespace {

template <class View>
QWidget* make(views::AppState& state) {
    return new View(state);
}

} // namespace

const std::vector<DockSpec>& dockTable() {
    using namespace views;
    static const std::vector<DockSpec> table = {
        {ViewId::Strip, "strip", "Time strip", Place::Strip, Needs::Times, make<TimeStripView>},
        {ViewId::Entities, "entities", "Entities", Place::Left, Needs::Resources,
         make<EntitiesView>},

        {ViewId::Timeline, "timeline", "Timeline", Place::Upper, Needs::Spans, make<TimelineView>},
        {ViewId::Spans, "spans", "Spans", Place::Upper, Needs::Spans, make<SpansView>},

        {ViewId::Operations, "operations", "Operations", Place::Upper, Needs::Spans,
         make<OperationsView>},
        {ViewId::Logs, "logs", "Logs", Place::Upper, Needs::SpansOrLogs, make<LogsView>},

        {ViewId::Flame, "flame", "Flame graph", Place::Lower, Needs::Nothing, make<FlameView>},
        {ViewId::Functions, "functions", "Functions", Place::Lower, Needs::Nothing,
         make<FunctionsView>},

        {ViewId::Compare, "compare", "Compare", Place::Lower, Needs::Nothing, make<CompareView>},
        {ViewId::Findings, "findings", "Findings", Place::UpperRight, Needs::Spans,
         make<FindingsView>},

        {ViewId::Details, "details", "Details", Place::LowerRight, Needs::Nothing,
         make<DetailsView>},

        {ViewId::Tree, "tree", "Call tree", Place::Lower, Needs::Profiles, make<TreeView>},
        {ViewId::Threads, "threads", "Threads", Place::Lower, Needs::Profiles, make<ThreadsView>},
        {ViewId::Breakdown, "breakdown", "Breakdown", Place::Lower, Needs::Profiles,
         make<BreakdownView>},
        {ViewId::Source, "source", "Source", Place::Lower, Needs::Profiles, make<SourceView>},
        {ViewId::Query, "query", "Query", Place::Lower, Needs::Nothing, make<QueryView>},
    };
    return table;
}

void installFeatures(MainWindow& window) {
    installFileActions(window);
    installReceiver(window);
    installExportActions(window);
    installSymbolActions(window);
    installHelpActions(window);
}

} // namespace spanfire::gui
