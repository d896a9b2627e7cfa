#include "model/formats/io/limits.h"
#include "model/formats/pprof_legacy/address_profile.h"
#include "model/formats/pprof_legacy/pprof_legacy.h"

#include <algorithm>

namespace spanfire::formats::pprof_legacy {
namespace {

/// The file is made of the words of the machine that wrote it.
struct WordFormat {
    std::size_t size;
    bool bigEndian;

    std::uint64_t at(std::string_view bytes, std::size_t index) const {
        std::uint64_t word = 0;
        for (std::size_t byte = 0; byte < size; ++byte)
            word = word << 8 | static_cast<unsigned char>(
                                   bytes[index * size + (bigEndian ? byte : size - 1 - byte)]);
        return word;
    }
};

constexpr std::size_t kHeaderWords = 5;

/// The header is 0, 3, 0 (or 1 for Java), the period in microseconds, 0.
std::optional<WordFormat> wordFormatOf(std::string_view head) {
    for (const auto words : {WordFormat{8, false}, {8, true}, {4, false}, {4, true}})
        if (head.size() >= kHeaderWords * words.size && words.at(head, 0) == 0 &&
            words.at(head, 1) == 3 && words.at(head, 2) <= 1 && words.at(head, 3) > 0 &&
            words.at(head, 4) == 0)
            return words;
    return std::nullopt;
}

/// The signal handler's own frames show as a second frame that nearly all samples share. Like
/// pprof, this allows one sample in 32 to differ; but a few samples prove nothing.
void dropHandlerFrame(std::vector<AddressProfile::Sample>& samples) {
    constexpr std::size_t kOneIn = 32;
    std::map<std::uint64_t, std::size_t> counts;
    for (const auto& sample : samples)
        if (sample.addresses.size() > 1)
            ++counts[sample.addresses[1]];
    for (const auto& [address, count] : counts)
        if (samples.size() >= kOneIn && count >= samples.size() - samples.size() / kOneIn)
            for (auto& sample : samples)
                if (sample.addresses.size() > 1 && sample.addresses[1] == address)
                    sample.addresses.erase(sample.addresses.begin() + 1);
}

/// Nothing for the record that ends the samples.
std::optional<AddressProfile::Sample> readCpuSample(Input& input, WordFormat words,
                                                    std::int64_t periodNs, bool isJava) {
    const auto start = input.take(2 * words.size, "a sample, or the mark that ends them,");
    const auto count = static_cast<std::int64_t>(words.at(start, 0));
    const auto depth = words.at(start, 1);
    if (depth > kMaxLineBytes / words.size)
        malformed("byte {}: a stack cannot be {} frames deep", input.offset(), depth);
    const auto frames = input.take(depth * words.size, "a stack");
    if (count == 0 && depth == 1 && words.at(frames, 0) == 0)
        return std::nullopt;
    AddressProfile::Sample sample{.values = {count, checkedProduct(count, periodNs)}};
    // All but the leaf are return addresses, which lie just after the call.
    for (std::size_t at = 0; at < depth; ++at)
        sample.addresses.push_back(words.at(frames, at) - (at > 0 && !isJava ? 1 : 0));
    return sample;
}

} // namespace

bool recognizeCpu(std::string_view head) {
    return wordFormatOf(head).has_value();
}

void readCpu(Input& input, ReadContext& context) {
    const auto words = wordFormatOf(input.peek(kHeaderWords * sizeof(std::uint64_t)));
    if (!words)
        malformed("not a gperftools CPU profile");
    const auto header = input.take(kHeaderWords * words->size, "the header");
    const auto periodNs = checkedProduct(static_cast<std::int64_t>(words->at(header, 3)), 1000);
    const bool isJava = words->at(header, 2) == 1;
    AddressProfile result;
    result.profile = newProfile(result.builder, {{"samples", "count"}, {"cpu", "nanoseconds"}});
    result.setPeriod({"cpu", "nanoseconds"}, periodNs);
    while (auto sample = readCpuSample(input, *words, periodNs, isJava))
        result.samples.push_back(std::move(*sample));
    Lines lines(input);
    if (isJava)
        return result.finishJava("", lines, context);
    dropHandlerFrame(result.samples);
    dropHandlerFrame(result.samples);
    // The leaf may be there twice: from the signal's context, and from unwinding.
    for (auto& sample : result.samples)
        if (auto& stack = sample.addresses; stack.size() > 1 && stack[0] == stack[1] + 1)
            stack.erase(stack.begin() + 1);
    result.finish(lines, context);
}

} // namespace spanfire::formats::pprof_legacy
