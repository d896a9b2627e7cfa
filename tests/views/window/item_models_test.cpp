#include "gui/dock_table.h"
#include "support/story.h"
#include "views/harness/window_test.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>

#include <set>

namespace spanfire::test {
namespace {

data::Batch smallShop(const std::string& version, std::uint64_t firstId) {
    Story story;
    story.resource({{"service.name", "shop"}, {"service.version", version}, {"host.name", "a"}});
    std::vector<SampleSpec> samples;
    for (auto id = firstId; id < firstId + 8; id += 2) {
        const auto startNs = static_cast<std::int64_t>(id) * 200 * kMs;
        story.span({.id = id, .name = "GET /", .startNs = startNs, .trace = id});
        story.span({.id = id + 1, .parent = id, .name = "price", .startNs = startNs, .trace = id});
        story.log(startNs, "priced");
        samples.push_back({"main;price;tax" + version,
                           10 * kMs,
                           id + 1,
                           id,
                           0,
                           startNs,
                           {{"thread.name", "worker"}}});
    }
    story.profile(samples);
    return story.batch();
}

/// The tester ends the process at the first rule that a model breaks.
TEST_F(WindowTest, EveryItemModelKeepsQtsRulesAsItGrowsAndShrinks) {
    std::map<QAbstractItemModel*, QPointer<QAbstractItemModelTester>> testers;
    std::set<const QAbstractItemModel*> filled;
    const auto visitAllViews = [&] {
        for (const auto& dock : gui::dockTable()) {
            for (const auto* list : view(dock.name).findChildren<QAbstractItemView*>()) {
                auto* model = list->model();
                if (model && !testers[model])
                    testers[model] = new QAbstractItemModelTester(
                        model, QAbstractItemModelTester::FailureReportingMode::Fatal, model);
                if (model && model->rowCount() > 0)
                    filled.insert(model);
            }
        }
    };
    visitAllViews();
    receive(smallShop("1", 1));
    trigger(views::ActionId::QueryRun);
    visitAllViews();
    receive(smallShop("2", 11));
    trigger(views::ActionId::CompareStart);
    state().selectFrame({"price"});
    visitAllViews();
    select({.operation = "absent"});
    visitAllViews();
    trigger(views::ActionId::FileClose);
    EXPECT_GE(filled.size(), 10U);
    // The model of a QListWidget resets itself while its list is half destroyed.
    for (const auto& [model, tester] : testers)
        delete tester;
}

} // namespace
} // namespace spanfire::test
