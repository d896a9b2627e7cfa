#include "fuzz/workspace_target.h"

#include "model/data/fingerprints.h"
#include "model/data/profile_summary.h"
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

void readStacks(const std::string& blob) {
    store::DictionaryReader reader;
    const store::StackBlock block{3, blob};
    if (reader.append({&block, 1}))
        const data::Fingerprints followsEveryReference(reader.dictionary());
}

void readSamples(const std::string& blob) {
    const auto links = store::decodeLinks(blob);
    const auto rows = std::min<std::size_t>(links ? links->rows.back() : 3, store::kChunkRows);
    data::Samples samples;
    samples.values.resize(1);
    [[maybe_unused]] const auto read =
        store::appendChunk({{}, blob, blob, blob, blob}, rows, samples);
}

} // namespace

void fuzzWorkspace(std::string_view bytes) {
    constexpr void (*kReaders[])(const std::string&) = {readDictionary,
                                                        readSamples,
                                                        readRecords<data::Span>,
                                                        readRecords<data::LogRecord>,
                                                        readRecords<data::MetricPoint>,
                                                        readRecords<data::ProfileHeader>,
                                                        readRecords<data::Symbol>,
                                                        readRecords<data::ProfileSummary>,
                                                        readStacks};
    // Packed here, since mutation would never get past the checksum.
    if (!bytes.empty())
        kReaders[static_cast<unsigned char>(bytes[0]) % std::size(kReaders)](
            store::pack(bytes.substr(1)));
}

} // namespace spanfire::test
