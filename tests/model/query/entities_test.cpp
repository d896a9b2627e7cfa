#include "model/query/entities/entity_tree.h"
#include "model/query/spans/spans.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

namespace spanfire::query {
namespace {

using test::Labels;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// A story in which resources send spans, and an observer sends entity events.
class Fleet : public test::Story {
public:
    Fleet& runs(const Labels& attributes, std::int64_t fromS = 0, std::int64_t toS = 10) {
        resource(attributes);
        for (const auto second : {fromS, toS})
            span({.id = nextId(), .startNs = second * kSecondNs});
        return *this;
    }

    std::uint64_t calls(const Labels& attributes, data::SpanKind kind = data::SpanKind::Client) {
        service("shop").span(
            {.id = nextId(), .name = "call", .kind = kind, .attributes = attributes});
        return lastId_;
    }

    data::Attribute map(std::string_view key, const Labels& items) {
        return {builder().intern(key), data::Value::ofMap(attributes(items))};
    }

    void event(std::int64_t second, std::string_view name, const Labels& texts,
               std::vector<data::Attribute> more) {
        for (const auto& [key, value] : texts)
            more.push_back(builder().attribute(key, value));
        resource({});
        auto& record = log(second * kSecondNs, "");
        record.eventName = builder().intern(name);
        record.attributes = builder().attributes(more);
    }

    data::Attribute relationTo(const std::string& typeKey, const std::string& type,
                               const Labels& id) {
        std::vector fields{builder().attribute(typeKey, "depends_on"),
                           builder().attribute("entity.type", type), map("entity.id", id)};
        const std::vector<data::Attribute> list{
            {.value = data::Value::ofMap(builder().attributes(fields))}};
        return {builder().intern("entity.relationships"),
                data::Value::ofArray(builder().intern(list))};
    }

    struct Ref {
        std::string type;
        Labels idKeys;
        Labels descriptionKeys;
        std::string schemaUrl;
    };
    void runsWithRefs(const Labels& labels, const std::vector<Ref>& refs) {
        std::vector<data::EntityRef> list;
        list.reserve(refs.size());
        for (const auto& ref : refs)
            list.push_back({builder().intern(ref.schemaUrl), builder().intern(ref.type),
                            attributes(ref.idKeys), attributes(ref.descriptionKeys)});
        const auto id =
            builder().intern(data::Resource{attributes(labels), builder().intern(list)});
        span({.id = nextId()}).resource = id;
    }

    const Entities& read() {
        dataset = test::datasetOf({batch()});
        return found_ = entities(*dataset);
    }

    std::vector<Entity> ofType(std::string_view type) {
        auto all = read().all;
        std::erase_if(all, [&](const Entity& each) { return each.type != type; });
        return all;
    }

    std::vector<std::string> tree(Grouping grouping = Grouping::ByService) {
        const auto& found = read();
        std::vector<std::string> lines;
        for (const auto& row : entityTree(found, dataset->dictionary(), grouping))
            lines.push_back(std::string(row.depth, ' ') + row.label);
        return lines;
    }

    std::vector<std::string> deployList() {
        read();
        std::vector<std::string> lines;
        for (const auto& each : deploys(*dataset))
            lines.push_back(fmt::format("{}>{} at {}{}", each.from, each.to,
                                        (each.timeNs - test::kEpochNs) / kSecondNs,
                                        each.sideBySide ? " side by side" : ""));
        return lines;
    }

    std::vector<std::string> silentNames() {
        std::vector<std::string> names;
        for (const auto& each : read().all)
            if (each.silent())
                names.push_back(each.name);
        return names;
    }

    std::uint64_t nextId() { return ++lastId_; }
    std::shared_ptr<const Dataset> dataset;

private:
    std::uint64_t lastId_ = 0;
    Entities found_;
};

Labels shopPod(const std::string& version, const std::string& uid) {
    return {{"service.name", "shop"},
            {"service.version", version},
            {"k8s.pod.uid", uid},
            {"k8s.pod.name", "shop-0"},
            {"host.name", "node"}};
}

TEST(Entities, ADeployIsOneServiceAndTwoPodsEvenOfOneName) {
    Fleet fleet;
    fleet.runs(shopPod("2", "b"), 20, 30).runs(shopPod("1", "a"));
    const auto services = fleet.ofType("service");
    ASSERT_EQ(services.size(), 1U);
    EXPECT_THAT(services[0].id, ElementsAre(Pair("service.name", "shop")));
    EXPECT_THAT(services[0].description, ElementsAre(Pair("service.version", "2")));
    EXPECT_EQ(services[0].history.at(0).value, "1");
    EXPECT_EQ(services[0].history.at(1).time.firstNs, test::kEpochNs + 20 * kSecondNs);
    EXPECT_THAT(fleet.tree(), ElementsAre("shop", " 1", " 2", " Pods", "  shop-0", "  shop-0",
                                          " Hosts", "  node"));
    EXPECT_THAT(fleet.tree(Grouping::ByHost),
                ElementsAre("node", " shop", "  1", "  2", "  Pods", "   shop-0", "   shop-0"));

    const auto& service = fleet.read().services.at(0);
    std::vector<std::string> changed;
    for (const auto& each :
         attributeChanges(fleet.dataset->dictionary(), service, service.deploys.at(0)))
        if (each.changed())
            changed.push_back(each.key);
    EXPECT_THAT(changed, ElementsAre("service.version", "k8s.pod.uid"));
}

TEST(Entities, RefsAndConventionsAgree) {
    const Labels labels{
        {"service.namespace", "web"}, {"service.name", "shop"}, {"service.version", "1"},
        {"service.instance.id", "i"}, {"host.id", "h"},         {"host.name", "node"},
        {"process.pid", "7"},         {"process.owner", "me"}};
    Fleet plain;
    plain.runs(labels);
    Fleet withRefs;
    withRefs.runsWithRefs(labels,
                          {{"service", {{"service.name", ""}}, {{"service.version", ""}}, "v1"},
                           {"host", {{"host.id", ""}}, {{"host.name", ""}}},
                           {"process", {{"process.pid", ""}}}});
    EXPECT_EQ(withRefs.tree(), plain.tree());
    const auto& expected = plain.read().all;
    const auto& actual = withRefs.read().all;
    ASSERT_EQ(actual.size(), 5U);
    for (std::size_t at = 0; at < actual.size(); ++at) {
        EXPECT_EQ(actual[at].id, expected.at(at).id);
        EXPECT_EQ(actual[at].description, expected.at(at).description);
        EXPECT_EQ(actual[at].related, expected.at(at).related);
    }
}

TEST(Entities, RefsNameTypesOfTheirOwnAndKeepSchemasApart) {
    Fleet fleet;
    for (const auto* schema : {"a", "b"})
        fleet.runsWithRefs(
            {{"service.name", "shop"}, {"cell", "7"}, {"tier", "gold"}},
            {{"acme.cell", {{"cell", ""}}, {{"tier", ""}}, schema}, {"broken", {{"absent", ""}}}});
    const auto cells = fleet.ofType("acme.cell");
    ASSERT_EQ(cells.size(), 2U);
    EXPECT_THAT(cells[0].description, ElementsAre(Pair("tier", "gold")));
    EXPECT_THAT(fleet.ofType("service").at(0).description, IsEmpty());
    EXPECT_THAT(fleet.ofType("broken"), IsEmpty());
}

TEST(Entities, EachRowsMatchersSelectWhatItCounts) {
    Fleet fleet;
    fleet
        .runs({{"service.name", "cart"},
               {"service.namespace", "a"},
               {"host.id", "1"},
               {"host.name", "x"},
               {"process.pid", "7"}})
        .runs({{"service.name", "cart"}, {"service.namespace", "b"}, {"host.name", "x"}})
        .runs({{"service.name", "cart"}, {"host.name", "y"}, {"process.pid", "7"}})
        .runs({{"container.id", "c"}, {"process.pid", "7"}});
    fleet.span({.id = fleet.nextId()}).scope =
        fleet.builder().intern(data::Scope{fleet.builder().intern("lib")});
    fleet.service("pay").span({.id = fleet.nextId()}).scope =
        fleet.builder().intern(data::Scope{fleet.builder().intern("lib")});
    EXPECT_EQ(fleet.ofType("service").size(), 4U);
    EXPECT_EQ(fleet.ofType("host").size(), 2U); // A name alone joins the host that has it.
    EXPECT_EQ(fleet.ofType("process").size(), 3U);
    const auto& found = fleet.read();
    for (const auto grouping : {Grouping::ByService, Grouping::ByHost})
        for (const auto& row : entityTree(found, fleet.dataset->dictionary(), grouping))
            if (row.kind != EntityRow::Kind::Folder) {
                EXPECT_EQ(
                    std::ssize(test::must(selectSpans(*fleet.dataset, {.where = row.matchers}))),
                    row.sent.spans)
                    << row.label;
            }
}

TEST(Deploys, ARollbackIsOneAndAnotherPodIsNot) {
    Fleet fleet;
    fleet.runs(shopPod("1", "a"), 0, 25)
        .runs(shopPod("2", "b"), 20, 40)
        .runs(shopPod("1", "c"), 22, 26)
        .runs(shopPod("2", "d"), 30, 40)
        .runs(shopPod("1", "e"), 41, 50);
    EXPECT_THAT(fleet.deployList(), ElementsAre("1>2 at 20", "2>1 at 41"));
}

TEST(Deploys, VersionsThatBeginTogetherGoByNumber) {
    Fleet fleet;
    fleet.runs(shopPod("1.10", "b"), 0, 100).runs(shopPod("1.9", "a"), 1, 100);
    EXPECT_THAT(fleet.deployList(), ElementsAre("1.9>1.10 at 0 side by side"));
}

TEST(EntityEvents, AStateReplacesTheLastAndRelationsMayFormACycle) {
    Fleet fleet;
    fleet.event(0, "entity.state", {{"entity.type", "queue"}},
                {fleet.map("entity.id", {{"q", "1"}}),
                 fleet.map("entity.description", {{"old", "x"}, {"size", "1"}}),
                 fleet.relationTo("relationship.type", "disk", {{"d", "gone"}})});
    fleet.event(5, "entity.state", {{"entity.type", "queue"}},
                {fleet.map("entity.id", {{"q", "1"}}),
                 fleet.map("entity.description", {{"size", "2"}}),
                 fleet.relationTo("relationship.type", "broker", {{"b", "1"}})});
    fleet.event(
        5, "entity.state", {{"entity.type", "broker"}},
        {fleet.map("entity.id", {{"b", "1"}}), fleet.relationTo("type", "queue", {{"q", "1"}})});
    const auto& all = fleet.read().all; // broker, disk, queue
    ASSERT_EQ(all.size(), 3U);
    EXPECT_THAT(all[2].description, ElementsAre(Pair("size", "2")));
    EXPECT_EQ(all[2].history.size(), 3U);
    EXPECT_THAT(all[2].related, ElementsAre(Relation{"depends_on", 0}));
    EXPECT_THAT(all[0].related, ElementsAre(Relation{"depends_on", 2}));
    EXPECT_THAT(fleet.tree(), ElementsAre("broker", " 1", "disk", " gone", "queue", " 1"));
}

TEST(EntityEvents, ADeleteThatArrivesFirstKeepsTheStateAndEndsRelations) {
    Fleet fleet;
    const auto id = fleet.map("entity.id", {{"q", "1"}});
    fleet.event(9, "entity.delete", {{"entity.type", "queue"}, {"entity.delete.reason", "drained"}},
                {id});
    fleet.event(5, "entity.state", {{"entity.type", "queue"}},
                {id, fleet.map("entity.description", {{"size", "2"}}),
                 fleet.relationTo("type", "disk", {{"d", "1"}})});
    const auto queue = fleet.ofType("queue").at(0);
    EXPECT_EQ(queue.state, EntityState::Deleted);
    EXPECT_EQ(queue.deleteReason, "drained");
    EXPECT_THAT(queue.description, ElementsAre(Pair("size", "2")));
    EXPECT_THAT(queue.related, IsEmpty());
}

TEST(EntityEvents, TheOldFormCountsItsIntervalInMilliseconds) {
    Fleet fleet;
    fleet.runs({{"service.name", "shop"}, {"process.pid", "7"}, {"host.id", "h"}}, 0, 100);
    const auto old = [&](const std::string& kind, const std::string& type, const Labels& id) {
        fleet.event(
            0, "",
            {{"otel.entity.event.type", kind},
             {"otel.entity.type", type},
             {"otel.entity.interval", "30000"}},
            {fleet.map("otel.entity.id", id), fleet.map("otel.entity.attributes", {{"k", "v"}})});
    };
    old("entity_state", "k8s.pod", {{"k8s.pod.uid", "a"}});
    old("entity_delete", "k8s.pod", {{"k8s.pod.uid", "b"}});
    old("entity_state", "process", {{"process.pid", "7"}});
    fleet.event(0, "entity.state",
                {{"entity.type", "k8s.pod"}, {"entity.report.interval", "30000"}},
                {fleet.map("entity.id", {{"k8s.pod.uid", "c"}})});
    std::vector<EntityState> states;
    for (const auto& pod : fleet.ofType("k8s.pod"))
        states.push_back(pod.state);
    EXPECT_THAT(states,
                ElementsAre(EntityState::Expired, EntityState::Deleted, EntityState::Active));
    const auto processes = fleet.ofType("process");
    ASSERT_EQ(processes.size(), 1U);
    EXPECT_EQ(processes[0].state, EntityState::Active); // It still sends spans.
    EXPECT_THAT(processes[0].description, ElementsAre(Pair("k", "v")));
}

TEST(SilentServices, AreNamedByPeerServiceOrElseByAddress) {
    Fleet fleet;
    fleet.calls({{"peer.service", "stock"}, {"server.address", "stock.internal"}});
    fleet.calls({{"server.address", "stock.internal"}});
    fleet.calls({{"service.peer.name", "mail"}});
    fleet.calls({{"server.address", "api.example.com"}});
    EXPECT_THAT(fleet.silentNames(), ElementsAre("api.example.com", "mail", "stock"));
    const auto services = fleet.ofType("service");
    EXPECT_EQ(services.at(3).callers.at(0).calls, 2);
    EXPECT_EQ(services.at(2).related.size(), 3U);
}

TEST(SilentServices, AreNeitherStoresNorPeersThatSend) {
    Fleet fleet;
    fleet.calls({{"peer.service", "orders"}, {"db.system", "postgresql"}});
    fleet.calls({{"peer.service", "orders"}});
    fleet.calls({{"peer.service", "redis"}});
    fleet.calls({{"server.address", "bus"}, {"messaging.system", "kafka"}});
    fleet.calls({{"server.address", "topic"}}, data::SpanKind::Producer);
    fleet.calls({{"server.address", "shop.example.com"}}, data::SpanKind::Server);
    fleet.calls({{"server.address", "audit.prod.svc"}});
    fleet.service("audit").log(0, "it sends logs only");
    fleet.calls({{"peer.service", "payments-lb"}});
    const auto answered = fleet.calls({{"peer.service", "payments-lb"}});
    fleet.service("pay").span(
        {.id = fleet.nextId(), .parent = answered, .kind = data::SpanKind::Server});
    EXPECT_THAT(fleet.silentNames(), IsEmpty());
}

} // namespace
} // namespace spanfire::query
