#include "model/exports/request_cutter.h"
#include "support/results.h"
#include "support/story.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using formats::otlp::Encoding;
using formats::otlp::Signal;

TEST(RequestCutter, AProfileStaysWholeIfItFitsAndElseItsPartsAddUp) {
    std::vector<SampleSpec> samples;
    samples.reserve(500);
    for (std::uint64_t row = 1; row <= 500; ++row)
        samples.push_back({fmt::format("main;f{}", row), static_cast<std::int64_t>(row), row});
    Story story;
    auto& whole = story.profile(samples);
    whole.payloadFormat = story.builder().intern("jfr");
    whole.payload = std::string(50'000, 'p');
    for (const auto encoding : {Encoding::Protobuf, Encoding::Json}) {
        for (const std::size_t limit : {1'000'000, 45'000, 2000, 1}) {
            SCOPED_TRACE(limit);
            auto batch = story.batch();
            exports::RequestCutter cutter(Signal::Profiles, encoding, batch);
            std::vector<data::Profile> parts;
            for (; !cutter.done(); cutter.pop()) {
                const auto& request = *must(cutter.front(limit));
                EXPECT_TRUE(request.body.size() <= limit || (limit == 1 && request.records == 1));
                std::ranges::move(
                    must(decodeRequest(Signal::Profiles, encoding, request.body)).profiles,
                    std::back_inserter(parts));
            }
            std::int64_t next = 1;
            for (const auto& part : parts)
                for (std::size_t row = 0; row < part.samples.size(); ++row, ++next)
                    ASSERT_EQ(std::pair(part.samples.values[0][row],
                                        part.links[part.samples.link[row]].span),
                              std::pair(next, static_cast<SpanId>(next)));
            EXPECT_EQ(next, 501);
            EXPECT_EQ(cutter.remaining(), 0);
            const bool fits = limit == 1'000'000;
            EXPECT_EQ(parts[0].payload.size(), fits ? 50'000U : 0U);
            EXPECT_EQ(cutter.notes().empty(), fits);
            if (fits || (limit == 45'000 && encoding == Encoding::Protobuf)) {
                EXPECT_EQ(parts.size(), 1U);
            }
        }
    }
}

} // namespace
} // namespace spanfire::test
