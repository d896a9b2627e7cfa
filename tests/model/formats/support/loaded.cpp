#include "loaded.h"

#include "model/base/hash_index.h"
#include "model/data/attributes.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <fstream>

namespace spanfire::test {
namespace {

using namespace data;

std::string typeText(const Dictionary& dictionary, const ValueType& type) {
    return fmt::format("{}:{}", dictionary[type.type], dictionary[type.unit]);
}

template <class Key>
std::map<std::string, std::int64_t> sumBy(const Loaded& loaded, std::string_view type, Key key) {
    std::map<std::string, std::int64_t> sums;
    for (const auto& batch : loaded.batches)
        for (const auto& profile : batch.profiles)
            for (std::size_t column = 0; column < profile.types.size(); ++column)
                if (type.empty() ? column == 0
                                 : typeText(batch.dictionary, profile.types[column]) == type)
                    for (std::size_t row = 0; row < profile.samples.size(); ++row)
                        sums[key(batch.dictionary, profile, row)] +=
                            profile.samples.values.at(column).at(row);
    return sums;
}

/// tests/fuzz/run.sh starts from the inputs of these tests.
void keepAsSeed(std::string_view bytes) {
    constexpr std::size_t kLargestSeed = 16 << 10;
    if (const char* folder = std::getenv("SPANFIRE_FUZZ_SEEDS");
        folder && bytes.size() < kLargestSeed)
        std::ofstream(fmt::format("{}/{:x}", folder, hashBytes(bytes))) << bytes;
}

} // namespace

std::string stackText(const Dictionary& dictionary, StackId stack) {
    std::vector<LocationId> leafFirst;
    for (; stack != StackId{}; stack = dictionary[stack].parent)
        leafFirst.push_back(dictionary[stack].location);
    std::string text;
    for (auto at = leafFirst.size(); at-- > 0;) {
        const auto& location = dictionary[leafFirst[at]];
        const auto lines = dictionary[location.lines];
        if (lines.empty())
            text += fmt::format("{:#x}", location.address);
        for (auto line = lines.size(); line-- > 0;)
            (text += dictionary[dictionary[lines[line].function].name]) += line > 0 ? "+" : "";
        text += at > 0 ? ";" : "";
    }
    return text;
}

std::map<std::string, std::int64_t> Loaded::totals() const {
    std::map<std::string, std::int64_t> sums;
    for (const auto& each : batches)
        for (const auto& one : each.profiles)
            for (std::size_t column = 0; column < one.types.size(); ++column) {
                auto& sum = sums[typeText(each.dictionary, one.types[column])];
                for (const auto value : one.samples.values.at(column))
                    sum += value;
            }
    return sums;
}

Stacks Loaded::stacks(std::string_view type) const {
    return sumBy(*this, type, [](const Dictionary& dictionary, const Profile& one, auto row) {
        return stackText(dictionary, one.samples.stack[row]);
    });
}

std::map<std::string, std::int64_t> Loaded::bySpan() const {
    return sumBy(*this, {}, [](const Dictionary&, const Profile& one, auto row) {
        const auto span = one.links.at(one.samples.link.at(row)).span;
        return span == SpanId{} ? "" : toHex(span);
    });
}

std::map<std::string, std::int64_t> Loaded::byAttribute(std::string_view key) const {
    return sumBy(*this, {}, [&](const Dictionary& dictionary, const Profile& one, auto row) {
        return attributeText(dictionary, one.samples.attributes.at(row), key);
    });
}

std::vector<std::string> Loaded::spanNames() const {
    std::vector<std::string> names;
    for (const auto& each : batches)
        for (const auto& span : each.spans)
            names.emplace_back(each.dictionary[span.name]);
    return names;
}

const Batch& Loaded::batch() const {
    EXPECT_EQ(batches.size(), 1U);
    return batches.at(0);
}

const Profile& Loaded::profile() const {
    EXPECT_EQ(batch().profiles.size(), 1U);
    return batch().profiles.at(0);
}

std::string Loaded::describe(AttributesId set) const {
    const auto& dictionary = batch().dictionary;
    std::string all;
    for (const auto& each : dictionary[set])
        all += fmt::format("{}{}={}{}{}", all.empty() ? "" : ", ", dictionary[each.key],
                           valueText(dictionary, each.value), each.unit == StringId{} ? "" : " ",
                           dictionary[each.unit]);
    return all;
}

Result<Loaded> tryLoad(std::string_view bytes, const formats::ReadOptions& options) {
    keepAsSeed(bytes);
    Loaded loaded;
    const auto report = formats::readBytes("input", bytes, options, [&](Batch batch) {
        loaded.warnings.insert(loaded.warnings.end(), batch.warnings.begin(), batch.warnings.end());
        loaded.batches.push_back(std::move(batch));
        return Result<void>();
    });
    if (!report) {
        EXPECT_TRUE(loaded.batches.empty()) << "batches came before: " << report.error().message;
        return fail(report.error());
    }
    for (const auto& error : report->errors)
        loaded.errors.push_back(error.message);
    loaded.warnings.insert(loaded.warnings.end(), report->warnings.begin(), report->warnings.end());
    return loaded;
}

Loaded load(std::string_view bytes, const formats::ReadOptions& options) {
    auto loaded = must(tryLoad(bytes, options));
    EXPECT_THAT(loaded.errors, testing::IsEmpty());
    EXPECT_THAT(loaded.warnings, testing::IsEmpty());
    return loaded;
}

std::string refusalOf(std::string_view bytes) {
    return errorOf(tryLoad(bytes));
}

} // namespace spanfire::test
