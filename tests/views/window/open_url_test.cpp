#include "model/query/samples/samples.h"
#include "net/harness/sockets.h"
#include "support/results.h"
#include "views/harness/window_test.h"

#include <QInputDialog>

#include <atomic>

namespace spanfire::test {
namespace {

TEST_F(WindowTest, EachFetchOfAUrlIsASourceAndTheDialogRemembersIt) {
    std::atomic<int> fetches = 0;
    const WebServer server([&](const std::string& head) {
        return head.starts_with("GET /profile?seconds=1 ")
                   ? WebServer::response(200, fmt::format("main;work {}\n", ++fetches))
                   : WebServer::response(404, "");
    });
    const auto url = server.url() + "/profile?seconds=1";
    const auto ask = [&]() -> QInputDialog& {
        for (const auto& entry : state().actions().all())
            if (entry.spec.text == "Open URL…")
                entry.action->trigger();
        return find<QInputDialog>(window());
    };
    auto& first = ask();
    first.setTextValue(url.c_str());
    first.accept();
    settle();
    auto& second = ask();
    EXPECT_EQ(second.textValue().toStdString(), url);
    second.accept();
    settle();
    EXPECT_THAT(state().sources(), testing::ElementsAre(url, url + "#2"));

    clickButton("Compare them");
    ASSERT_TRUE(state().comparison());
    const auto totalOf = [&](const query::Selection& side) {
        return must(query::selectSamples(*state().data(), side)).total().value;
    };
    EXPECT_EQ(totalOf(state().comparison()->base), 1);
    EXPECT_EQ(totalOf(state().comparison()->next), 2);
}

} // namespace
} // namespace spanfire::test
