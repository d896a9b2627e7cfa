// The interop tests run the real SDKs. These are for what they do not send.
#include "model/formats/pyroscope/upload.h"

#include "model/base/time.h"
#include "model/formats/compression.h"
#include "support/form.h"
#include "support/loaded.h"
#include "support/results.h"
#include "support/wire.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

constexpr std::size_t kUploadLimit = 4096;

Result<data::Batch> tryUpload(const std::string& query, const std::string& body,
                              std::string_view type = {}) {
    return formats::pyroscope::decodeUpload({query, std::string(type)}, body, kUploadLimit);
}

Loaded uploaded(const std::string& query, const std::string& body, std::string_view type = {}) {
    return {{must(tryUpload(query, body, type))}};
}

std::string resourceOfUpload(const Loaded& loaded) {
    return loaded.describe(loaded.batch().dictionary[loaded.profile().resource].attributes);
}

TEST(PyroscopeUpload, TheNameAndItsLabelsBecomeResourceAndScope) {
    const auto loaded = uploaded("name=shop.cpu%7Bregion%3Deu+west%2C%20service_version%3D1.2%2C"
                                 "otel.scope.name%3Dsdk%2Cunset%3D%2Cshare%3D5%%7D",
                                 smallPprof().binary());
    for (const auto* attribute :
         {"service.name=shop.cpu", "region=eu west", "service.version=1.2", "share=5%"})
        EXPECT_THAT(resourceOfUpload(loaded), testing::HasSubstr(attribute));
    EXPECT_EQ(std::ranges::count(resourceOfUpload(loaded), '='), 4);
    EXPECT_EQ(loaded.text(loaded.batch().dictionary[loaded.profile().scope].name), "sdk");
    EXPECT_EQ(resourceOfUpload(uploaded("name=app{service_name=shop}", "main 1")),
              "service.name=shop");
}

TEST(PyroscopeUpload, APprofFileMayBeRawOrInAFormAndGzippedOrNot) {
    const auto plain = smallPprof().binary();
    for (const auto& bytes : {plain, compress(formats::Compression::Gzip, plain)})
        for (const auto& loaded :
             {uploaded("name=a&format=pprof", bytes), uploaded("name=a", bytes),
              uploaded("name=a", formOf({{"profile", bytes}}), kFormType),
              uploaded(
                  "name=a",
                  "preamble\r\n--a;b \r\ncontent-disposition: form-data; filename=\"x;name=y\";"
                  " name=profile\r\n\r\n" +
                      bytes + "\r\n--a;b--",
                  "Multipart/Form-Data; charset=utf-8; Boundary=\"a;b\"")}) {
            EXPECT_EQ(loaded.stacks(), (Stacks{{"main;work", 3}, {"main", 5}}));
            EXPECT_EQ(loaded.batch().source.format, "pprof");
        }
}

TEST(PyroscopeUpload, TheUrlGivesTheTimeOnlyWhereTheProfileLacksIt) {
    using Window = std::pair<std::int64_t, std::int64_t>;
    const auto windowOf = [](const std::string& times, const Wire& pprof,
                             const std::string& config = {}) {
        const auto loaded = uploaded(
            "name=a" + times, formOf({{"profile", pprof.binary()}, {"sample_type_config", config}}),
            kFormType);
        return Window(loaded.profile().timeNs, loaded.profile().durationNs);
    };
    const Window stated(kTodayNs, 10 * kSecondNs);
    const std::string seconds = "&from=1790000000&until=1790000010";
    const auto ended = smallPprof().varint(9, kTodayNs + 7);
    EXPECT_EQ(windowOf(seconds, smallPprof()), stated);
    EXPECT_EQ(windowOf("&from=1790000000000000000&until=1790000010000000000", smallPprof()),
              stated);
    EXPECT_EQ(windowOf(seconds, Wire(ended).varint(10, 5)), Window(kTodayNs + 7, 5));
    EXPECT_EQ(windowOf(seconds, ended), Window(kTodayNs + 7, 0));
    EXPECT_EQ(windowOf(seconds, ended, R"({"cpu": {}})"), stated);
    EXPECT_EQ(windowOf("&from=1790000010&until=1790000000", ended, R"({"cpu": {}})"),
              Window(kTodayNs + 7, 0));
    EXPECT_TRUE(isDate(windowOf("", smallPprof()).first));
}

TEST(PyroscopeUpload, TheTypeConfigGivesTemporalityAndName) {
    using data::Temporality;
    const struct {
        std::string config, name;
        Temporality temporality;
    } cases[] = {
        {R"({"other": {"cumulative": true}})", "cpu", Temporality::Unspecified},
        {R"({"cpu": {"cumulative": true}})", "cpu", Temporality::Cumulative},
        {R"({"cpu": {"display-name": "block_duration"}})", "block_duration", Temporality::Delta},
        {R"({"cpu": {"display-name": "x", "aggregation": "average"}})", "cpu",
         Temporality::Unspecified},
    };
    for (const auto& c : cases) {
        SCOPED_TRACE(c.config);
        const auto loaded = uploaded("name=a",
                                     formOf({{"profile", smallPprof().varint(14, 1).binary()},
                                             {"sample_type_config", c.config}}),
                                     kFormType);
        EXPECT_EQ(loaded.text(loaded.profile().types[0].type), c.name);
        EXPECT_EQ(loaded.text(loaded.profile().defaultType), c.name);
        EXPECT_EQ(loaded.profile().types[0].temporality, c.temporality);
    }
}

TEST(PyroscopeUpload, FoldedStacksMeasureWhatTheirNameEndsIn) {
    const struct {
        std::string query, service;
        Stacks totals;
    } cases[] = {
        {"name=shop", "shop", {{"samples:count", 4}, {"cpu:nanoseconds", 40'000'000}}},
        {"name=shop.eu", "shop.eu", {{"samples:count", 4}, {"cpu:nanoseconds", 40'000'000}}},
        {"name=shop.eu.wall{}&sampleRate=1000&format=folded",
         "shop.eu",
         {{"wall_samples:count", 4}, {"wall:nanoseconds", 4'000'000}}},
        {"name=shop.alloc_space", "shop", {{"alloc_space:bytes", 4}}},
    };
    for (const auto& c : cases) {
        SCOPED_TRACE(c.query);
        const auto loaded = uploaded(c.query, "main;work 3\nmain 1\n");
        EXPECT_EQ(loaded.totals(), c.totals);
        EXPECT_EQ(resourceOfUpload(loaded), "service.name=" + c.service);
    }
    EXPECT_THAT(uploaded("name=idle", "").batch().profiles, testing::IsEmpty());
}

TEST(PyroscopeUpload, RefusalsNameTheCause) {
    const auto pprof = smallPprof().binary();
    const auto form = formOf({{"profile", pprof}});
    const struct {
        std::string query, body;
        std::string_view type, message;
    } cases[] = {
        {"", pprof, "", "names no application"},
        {"name={a=b}", pprof, "", "names no application"},
        {"name=a{b=c", pprof, "", "expected shop{region=eu"},
        {"name=a{b}", pprof, "", "the label 'b'"},
        {"name=a&from=noon", pprof, "", "from is 'noon'"},
        {"name=a&sampleRate=-1", pprof, "", "sampleRate is '-1'"},
        {"name=a&format=trie", pprof, "", "format is 'trie'; expected pprof, jfr or folded"},
        {"name=a", pprof.substr(0, 20), "", "cut short"},
        {"name=a", "main 1\nmain;work\n", "", "line 2: no count"},
        {"name=a", "main 9223372036854775807", "", "64 bits"},
        {"name=a", form, "multipart/form-data", "needs a boundary"},
        {"name=a", form.substr(0, form.size() - 10), kFormType, "cut short"},
        {"name=a", "--cut\r\n\r\nbody\r\n--cut--", kFormType, "part 1 of the form has no"},
        {"name=a", formOf({{"file", pprof}}), kFormType, "no part named 'profile' or 'jfr'"},
        {"name=a", formOf({{"profile", pprof}, {"profile", pprof}}), kFormType, "two parts named"},
        {"name=a", formOf({{"profile", pprof}, {"sample_type_config", "{"}}), kFormType,
         "sample_type_config: "},
    };
    for (const auto& c : cases)
        EXPECT_THAT(errorOf(tryUpload(c.query, c.body, c.type)), testing::HasSubstr(c.message));
}

} // namespace
} // namespace spanfire::test
