#include "fuzz/workspace_target.h"

#include "model/data/fingerprints.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"
#include "model/store/sample_chunks.h"

#include <cstdlib>

namespace spanfire::test {
namespace {

/// A dictionary that is accepted must hold no reference that leads outside it.
void readDictionary(const std::string& blob) {
    store::DictionaryReader reader;
    if (reader.append(blob) && reader.append(blob))
        const data::Fingerprints followsEveryReference(reader.dictionary());
}

/// Records that are accepted must be written and read again.
template <class Record>
void readRecords(const std::string& blob) {
    const auto records = store::decodeRecords<Record>(blob);
    if (records && !store::decodeRecords<Record>(store::encodeRecords<Record>(*records)))
        std::abort();
}

void readSamples(const std::string& blob) {
    data::Profile profile;
    const auto starts = store::decodeLinks(blob, profile);
    const auto rows = std::min<std::size_t>(starts ? starts->back() : 3, store::kChunkRows);
    auto& samples = profile.samples;
    samples.stack.resize(rows);
    samples.attributes.resize(rows);
    samples.timeNs.resize(rows);
    samples.values = {samples.timeNs};
    [[maybe_unused]] const auto read = store::decodeChunk({{}, blob, blob, blob, blob}, 0, samples);
}

} // namespace

void fuzzWorkspace(std::string_view bytes) {
    constexpr void (*kReaders[])(const std::string&) = {readDictionary,
                                                        readSamples,
                                                        readRecords<data::Span>,
                                                        readRecords<data::LogRecord>,
                                                        readRecords<data::MetricPoint>,
                                                        readRecords<data::ProfileHeader>,
                                                        readRecords<data::Symbol>};
    // Packed here, since mutation would never get past the checksum.
    if (!bytes.empty())
        kReaders[static_cast<unsigned char>(bytes[0]) % std::size(kReaders)](
            store::pack(bytes.substr(1)));
}

} // namespace spanfire::test
