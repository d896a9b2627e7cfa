// The interop tests scrape a real Go server. These are for what it cannot be made to do.
#include "model/query/samples/samples.h"
#include "net/receiver/receiver_fixture.h"

#include <pprof.pb.h>

#include <atomic>

namespace spanfire::test {
namespace {

std::string pprofPage(const std::string& type, std::int64_t value, const std::string& build = "") {
    wire::pprof::Profile profile;
    for (const auto& text : {std::string(), type, std::string("count"), build})
        profile.add_string_table(text);
    profile.add_sample_type()->set_type(1);
    profile.mutable_sample_type(0)->set_unit(2);
    profile.add_mapping()->set_id(1);
    profile.mutable_mapping(0)->set_build_id(3);
    profile.add_sample()->add_value(value);
    return WebServer::response(200, profile.SerializeAsString());
}

class Scrape : public ReceiverFixture {
protected:
    void scrape(const std::vector<std::string>& targets) {
        for (const auto& target : targets)
            settings.scrape.push_back(must(reception::parseScrapeTarget(target)));
        listen();
    }

    std::int64_t totalOf(const std::string& type, const std::string& service = "shop") const {
        const auto data = dataset();
        const auto samples = query::selectSamples(
            data, {.type = type, .where = {must(query::parseMatcher("service.name=" + service))}});
        return samples ? samples->total().value : 0;
    }
};

TEST_F(Scrape, EachTargetHasItsResourceAndAMissingPageIsNamed) {
    const auto serve = [](std::int64_t value) {
        return [value](const std::string& head) {
            return head.starts_with("GET /debug/pprof/profile?seconds=1 ")
                       ? pprofPage("cpu", value)
                       : WebServer::response(404, "");
        };
    };
    const WebServer shop(serve(7));
    const WebServer stock(serve(11));
    scrape({"shop=" + shop.url(), "stock=" + stock.url() + "/debug/pprof/heap"});
    waitUntil([&] { return totalOf("cpu") == 7 && totalOf("cpu", "stock") == 11; });
    waitUntil([&] {
        return receiver->status().scraped.at(0).obstacle.starts_with(
            "block, goroutine, heap, mutex: the server answered 404");
    });
    receiver->stop();
}

TEST_F(Scrape, StoppingTakesALastReadingAndANewBuildIsTheSameInstance) {
    std::atomic<int> heapReadings = 0;
    const WebServer shop([&](const std::string& head) {
        if (head.starts_with("GET /debug/pprof/heap "))
            return pprofPage("alloc_objects", ++heapReadings == 1 ? 100 : 130);
        if (head.starts_with("GET /debug/pprof/goroutine "))
            return heapReadings == 1 ? pprofPage("goroutine", 9, "old")
                                     : pprofPage("goroutine", 4, "new");
        return WebServer::response(404, "");
    });
    settings.scrapeInterval = std::chrono::hours(1);
    scrape({"shop=" + shop.url()});
    waitUntil([&] { return totalOf("goroutine") == 9; });
    receiver->stop();
    EXPECT_EQ(totalOf("alloc_objects"), 30);
    EXPECT_EQ(totalOf("goroutine"), 4);
}

TEST_F(Scrape, ASilentServerDoesNotHoldUpTheStop) {
    const auto silent = must(net::openPort({"127.0.0.1", 0}));
    scrape({"ann:secret@" + silent.address.text()});
    receiver->stop();
    EXPECT_EQ(receiver->status().scraped.at(0),
              (reception::ScrapeStatus{"http://" + silent.address.text() + "/debug/pprof"}));
}

} // namespace
} // namespace spanfire::test
