#include "model/formats/pprof/pprof.h"

#include "model/formats/io/encoding.h"
#include "model/formats/io/fields.h"
#include "model/formats/io/inflater.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/sources.h"
#include "model/formats/pprof/sample_labels.h"

#include <absl/container/flat_hash_map.h>

#include <array>

namespace spanfire::formats::pprof {
namespace {

using namespace data;

namespace field {
constexpr std::uint32_t kSampleType = 1, kSample = 2, kMapping = 3, kLocation = 4, kFunction = 5,
                        kString = 6, kDropFrames = 7, kKeepFrames = 8, kTime = 9, kDuration = 10,
                        kPeriodType = 11, kPeriod = 12, kComment = 13, kDefaultType = 14,
                        kDocUrl = 15;
} // namespace field

/// Numbers distinct runs of bytes, so that a stack or a set of labels is decoded only once. Like a
/// workspace's records they are told apart by a 64-bit hash, which spares reading them again.
class DistinctBytes {
public:
    std::uint32_t add(std::string_view bytes) {
        const auto hash = hashBytes(bytes);
        if (const auto found = index_.find(hash, [&](auto at) { return hashes_[at] == hash; }))
            return *found;
        if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < bytes.size())
            blocks_.emplace_back().reserve(std::max(bytes.size(), kBlockBytes));
        auto& block = blocks_.back();
        const auto position = static_cast<std::uint32_t>(entries_.size());
        entries_.emplace_back(block.data() + block.size(), bytes.size());
        block.insert(block.end(), bytes.begin(), bytes.end());
        hashes_.push_back(hash);
        index_.insert(hash, position);
        return position;
    }

    const std::vector<std::string_view>& entries() const { return entries_; }

private:
    static constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

    std::vector<std::vector<char>> blocks_; ///< They never grow, so the entries stay valid.
    std::vector<std::string_view> entries_;
    std::vector<std::uint64_t> hashes_;
    HashIndex index_;
};

/// From the file's ids to ours. Most writers count from 1 with few gaps, which needs no hashing.
template <class Id>
class IdTable {
public:
    explicit IdTable(std::string_view noun) : noun_(noun) {}

    void add(std::uint64_t id, Id ours) {
        constexpr std::size_t kSlotsPerId = 8;
        if (id == 0 || find(id))
            malformed("a {} has the id {}, which is {}", noun_, id, id ? "taken" : "reserved");
        if (id <= kSlotsPerId * ++count_) {
            counted_.resize(std::max<std::size_t>(counted_.size(), id + 1), kUndefined);
            counted_[id] = ours;
        } else {
            others_.emplace(id, ours);
        }
    }

    const Id* find(std::uint64_t id) const {
        if (isCounted(id))
            return &counted_[id];
        const auto found = others_.find(id);
        return found == others_.end() ? nullptr : &found->second;
    }

    Id operator[](std::uint64_t id) const {
        if (isCounted(id))
            return counted_[id];
        const auto* ours = find(id);
        if (!ours)
            malformed("{} {} is used but never defined; is the file cut short?", noun_, id);
        return *ours;
    }

private:
    static constexpr Id kUndefined{0xFFFFFFFF};

    bool isCounted(std::uint64_t id) const {
        return id < counted_.size() && counted_[id] != kUndefined;
    }

    std::string_view noun_;
    std::size_t count_ = 0;
    std::vector<Id> counted_;
    absl::flat_hash_map<std::uint64_t, Id> others_;
};

/// A message's numbers by field number, where all of those that matter are plain numbers.
template <std::size_t Last>
std::array<std::uint64_t, Last + 1> numbersOf(std::string_view message) {
    std::array<std::uint64_t, Last + 1> numbers{};
    for (Fields f(message); f.next();)
        if (f.number() <= Last)
            numbers[f.number()] = f.unsigned64();
    return numbers;
}

/// Fields come in any order, so samples first hold positions in `stacks_` and `labels_`, and the
/// small tables wait as bytes until the strings are known.
class ProfileDecoder {
public:
    ProfileDecoder(DictionaryBuilder& builder, Dialect dialect)
        : builder_(builder), countsEvents_(dialect != Dialect::Standard),
          isSplunk_(dialect == Dialect::Splunk) {}

    Profile decode(Input& input) {
        while (!input.atEnd()) {
            const auto offset = input.offset();
            const auto bytes = takeField(input);
            at("byte", offset, [&] { addField(bytes); });
        }
        if (strings_.empty())
            malformed("it has no string table; is the file cut short?");
        // Index 0 also stands for a field that is not set, so only a label's key can mean it.
        keyAtZero_ = std::exchange(strings_[0], {});
        if (keyAtZero_ != StringId{} && !isSplunk_)
            malformed("the first entry of the string table must be empty");
        // Each refers to those before it.
        forEachWaiting(field::kMapping, [&](const Fields& f) { addMapping(f.text()); });
        forEachWaiting(field::kFunction, [&](const Fields& f) { addFunction(f.text()); });
        forEachWaiting(field::kLocation, [&](const Fields& f) { addLocation(f.text()); });
        for (Fields f(waiting_[0]); f.next();)
            addToHeader(f);
        checkTypes();
        resolveSamples();
        applySampleLabels(builder_.dictionary(), profile_,
                          isSplunk_ ? HexIds::Unpadded : HexIds::Whole);
        return std::move(profile_);
    }

private:
    static std::string_view takeField(Input& input) {
        const auto head = input.peek(kMaxFieldHeaderBytes);
        const auto header = peekField(head);
        if (!header && head.size() < kMaxFieldHeaderBytes) {
            input.checkSource();
            cutShort("cut short at byte {}, inside a pprof field", input.offset() + head.size());
        }
        if (!header)
            malformed("byte {}: not a pprof field", input.offset());
        if (header->bodyBytes > kMaxLineBytes)
            refuse(Errc::TooLarge, "byte {}: a pprof field is larger than the limit of {} MiB",
                   input.offset(), kMaxLineBytes / kMiB);
        return input.take(header->headerBytes + header->bodyBytes, "a pprof field");
    }

    void addField(std::string_view bytes) {
        Fields f(bytes);
        f.next();
        if (f.number() == field::kSample)
            addSample(f.text());
        else if (f.number() == field::kString)
            strings_.push_back(builder_.intern(f.text()));
        else if (f.number() >= field::kMapping && f.number() <= field::kFunction)
            waiting_[f.number()] += bytes;
        else if (f.number() <= field::kDocUrl)
            waiting_[0] += bytes;
    }

    template <class Visit>
    void forEachWaiting(std::uint32_t number, const Visit& visit) {
        const auto bytes = std::exchange(waiting_[number], {});
        for (Fields f(bytes); f.next();)
            visit(f);
    }

    static void appendVarint(std::string& bytes, std::uint64_t value) {
        protozero::write_varint(std::back_inserter(bytes), value);
    }

    void addSample(std::string_view message) {
        stackBytes_.clear();
        labelBytes_.clear();
        numbers_.clear();
        for (Fields f(message); f.next();) {
            if (f.number() == 1 && f.wireType() == WireType::Bytes) {
                stackBytes_ += f.text();
            } else if (f.number() == 1) {
                appendVarint(stackBytes_, f.unsigned64());
            } else if (f.number() == 2) {
                f.appendVarints(numbers_);
            } else if (f.number() == 3) {
                labelBytes_ += '\x0a';
                appendVarint(labelBytes_, f.text().size());
                labelBytes_ += f.text();
            }
        }
        if (numbers_.empty() && countsEvents_)
            numbers_.push_back(1);
        addRow();
    }

    void addRow() {
        auto& samples = profile_.samples;
        if (numbers_.empty() || numbers_.size() > kMaxSampleTypes)
            malformed("a sample has {} values; expected 1 to {}", numbers_.size(), kMaxSampleTypes);
        if (samples.values.empty())
            samples.values.resize(numbers_.size());
        if (numbers_.size() != samples.values.size())
            malformed("a sample has {} values, and those before it have {}", numbers_.size(),
                      samples.values.size());
        for (std::size_t type = 0; type < numbers_.size(); ++type)
            samples.values[type].push_back(numbers_[type]);
        samples.stack.push_back(StackId{stacks_.add(stackBytes_)});
        samples.attributes.push_back(AttributesId{labels_.add(labelBytes_)});
    }

    StringId string(std::uint64_t index) const {
        if (index >= strings_.size())
            malformed("string {} is used, but the table has {}; is the file cut short?", index,
                      strings_.size());
        return strings_[index];
    }

    void addMapping(std::string_view message) {
        const auto n = numbersOf<10>(message);
        const auto id = builder_.intern(Mapping{.memoryStart = n[2],
                                                .memoryLimit = n[3],
                                                .fileOffset = n[4],
                                                .file = string(n[5]),
                                                .buildId = string(n[6]),
                                                .hasFunctions = n[7] != 0,
                                                .hasFilenames = n[8] != 0,
                                                .hasLineNumbers = n[9] != 0,
                                                .hasInlineFrames = n[10] != 0});
        mappings_.add(n[1], id);
        profile_.mappings.push_back(id);
    }

    void addFunction(std::string_view message) {
        const auto n = numbersOf<5>(message);
        functions_.add(n[1], builder_.intern(Function{string(n[2]), string(n[3]), string(n[4]),
                                                      static_cast<std::int64_t>(n[5])}));
    }

    void addLocation(std::string_view message) {
        std::uint64_t id = 0;
        Location location;
        lines_.clear();
        for (Fields f(message); f.next();) {
            if (f.number() == 1) {
                id = f.unsigned64();
            } else if (f.number() == 2) {
                // Like pprof, this takes an unknown mapping for none.
                const auto* mapping = mappings_.find(f.unsigned64());
                location.mapping = mapping ? *mapping : MappingId{};
            } else if (f.number() == 3) {
                location.address = f.unsigned64();
            } else if (f.number() == 4) {
                if (const auto n = numbersOf<3>(f.text()); n[1] != 0)
                    lines_.push_back({functions_[n[1]], static_cast<std::int64_t>(n[2]),
                                      static_cast<std::int64_t>(n[3])});
            } else if (f.number() == 5) {
                location.isFolded = f.flag();
            }
        }
        location.lines = builder_.intern(std::span<const Line>(lines_));
        locations_.add(id, builder_.intern(location));
    }

    ValueType valueType(std::string_view message) const {
        const auto n = numbersOf<2>(message);
        return {.type = string(n[1]), .unit = string(n[2])};
    }

    void addToHeader(const Fields& f) {
        if (f.number() == field::kSampleType) {
            profile_.types.push_back(valueType(f.text()));
        } else if (f.number() == field::kDropFrames) {
            profile_.dropFrames = string(f.unsigned64());
        } else if (f.number() == field::kKeepFrames) {
            profile_.keepFrames = string(f.unsigned64());
        } else if (f.number() == field::kTime) {
            profile_.timeNs = f.integer();
        } else if (f.number() == field::kDuration) {
            profile_.durationNs = f.integer();
        } else if (f.number() == field::kPeriodType) {
            profile_.periodType = valueType(f.text());
        } else if (f.number() == field::kPeriod) {
            profile_.period = f.integer();
        } else if (f.number() == field::kComment) {
            numbers_.clear();
            f.appendVarints(numbers_);
            for (const auto index : numbers_)
                profile_.comments.push_back(string(static_cast<std::uint64_t>(index)));
        } else if (f.number() == field::kDefaultType) {
            profile_.defaultType = string(f.unsigned64());
        } else if (f.number() == field::kDocUrl) {
            profile_.docUrl = string(f.unsigned64());
        }
    }

    void checkTypes() {
        auto& types = profile_.types;
        auto& values = profile_.samples.values;
        if (types.empty() && countsEvents_)
            types.push_back({builder_.intern("samples"), builder_.intern("count")});
        if (types.empty() || types.size() > kMaxSampleTypes)
            malformed("it has {} sample types; expected 1 to {}", types.size(), kMaxSampleTypes);
        if (values.empty())
            values.resize(types.size());
        if (values.size() != types.size())
            malformed("its samples have {} values for {} sample types", values.size(),
                      types.size());
    }

    StackId decodeStack(std::string_view packed) {
        numbers_.clear();
        appendPacked(packed, numbers_);
        leafFirst_.clear();
        for (const auto id : numbers_)
            leafFirst_.push_back(locations_[static_cast<std::uint64_t>(id)]);
        return builder_.stack(leafFirst_);
    }

    AttributesId decodeLabels(std::string_view labels) {
        attributes_.clear();
        for (Fields f(labels); f.next();) {
            const auto [unused, index, text, number, unit] = numbersOf<4>(f.text());
            const auto key = [this, at = index] { return at == 0 ? keyAtZero_ : string(at); };
            if (text != 0)
                attributes_.push_back({key(), Value::ofString(string(text))});
            else if (number != 0 || unit != 0)
                attributes_.push_back(
                    {key(), Value::ofInt(static_cast<std::int64_t>(number)), string(unit)});
        }
        return builder_.attributes(attributes_);
    }

    template <class Id>
    void resolve(const DistinctBytes& distinct, std::vector<Id>& column,
                 Id (ProfileDecoder::*decodeOne)(std::string_view)) {
        std::vector<Id> ids;
        ids.reserve(distinct.entries().size());
        for (const auto bytes : distinct.entries())
            ids.push_back((this->*decodeOne)(bytes));
        for (auto& cell : column)
            cell = ids[raw(cell)];
    }

    void resolveSamples() {
        resolve(std::exchange(stacks_, {}), profile_.samples.stack, &ProfileDecoder::decodeStack);
        resolve(std::exchange(labels_, {}), profile_.samples.attributes,
                &ProfileDecoder::decodeLabels);
    }

    DictionaryBuilder& builder_;
    bool countsEvents_;
    bool isSplunk_;
    Profile profile_;
    std::vector<StringId> strings_;
    StringId keyAtZero_{};
    std::array<std::string, field::kFunction + 1> waiting_; ///< By field; 0 holds the header's.
    DistinctBytes stacks_;
    DistinctBytes labels_;
    IdTable<MappingId> mappings_{"mapping"};
    IdTable<FunctionId> functions_{"function"};
    IdTable<LocationId> locations_{"location"};

    // Scratch space, kept to spare an allocation a sample.
    std::string stackBytes_;
    std::string labelBytes_;
    std::vector<std::int64_t> numbers_;
    std::vector<LocationId> leafFirst_;
    std::vector<Line> lines_;
    std::vector<Attribute> attributes_;
};

bool stacksUseAllLocations(const Dictionary& dictionary) {
    std::vector<char> used(dictionary.count<LocationId>());
    for (const auto& node : dictionary.table<StackId>().items)
        used[raw(node.location)] = 1;
    return std::ranges::count(used, 0) == 0;
}

/// OTLP starts with the same field numbers, but nests messages where pprof has numbers.
bool fitsProfile(const FieldHeader& header, std::string_view body) {
    if (header.number == field::kComment)
        return header.type == WireType::Varint || header.type == WireType::Bytes;
    if (header.number > field::kString && header.number != field::kPeriodType)
        return header.type == WireType::Varint && header.number <= field::kDocUrl;
    if (header.type != WireType::Bytes)
        return false;
    if (header.number == field::kString)
        return true;
    while (const auto inner = peekField(body)) {
        const bool mayNest = header.number == field::kSample ||
                             (header.number == field::kLocation && inner->number == 4);
        if ((inner->type != WireType::Varint && !mayNest) ||
            (header.number == field::kSample && inner->number > 3))
            return false;
        body.remove_prefix(inner->headerBytes);
        body.remove_prefix(std::min<std::uint64_t>(inner->bodyBytes, body.size()));
    }
    return true;
}

} // namespace

bool recognize(std::string_view head) {
    // Damage further on is better explained by the decoder.
    constexpr int kEnoughFields = 4;
    if (!looksBinary(head))
        return false;
    int whole = 0;
    for (; whole < kEnoughFields; ++whole) {
        const auto header = peekField(head);
        if (!header)
            return whole > 0 && head.size() < kMaxFieldHeaderBytes;
        head.remove_prefix(header->headerBytes);
        const auto body = head.substr(0, header->bodyBytes);
        if (!fitsProfile(*header, body))
            return false;
        if (body.size() < header->bodyBytes)
            return whole > 0;
        if (header->number == field::kSampleType && body.starts_with('\x08'))
            return true;
        head.remove_prefix(body.size());
    }
    return true;
}

void read(Input& input, ReadContext& context) {
    DictionaryBuilder builder;
    Batch batch;
    batch.profiles.push_back(ProfileDecoder(builder, Dialect::Standard).decode(input));
    batch.dictionary = builder.dictionary();
    batch.usesAllLocations = stacksUseAllLocations(batch.dictionary);
    builder = {}; // Its indexes are large, and the sink is about to need the memory.
    context.emit("pprof", std::move(batch));
}

Profile decodeEmbedded(std::string_view bytes, Dialect dialect, DictionaryBuilder& builder,
                       std::size_t& allowanceBytes) {
    // A failure uses up the allowance, or each of many records could unpack that much.
    const auto allowed = std::exchange(allowanceBytes, 0);
    std::string plain;
    try {
        plain = inflateOrRefuse(sniffCompression(bytes), bytes, allowed);
    } catch (const Refusal& refusal) {
        if (refusal.error.code != Errc::TooLarge)
            allowanceBytes =
                allowed - std::min<std::size_t>(allowed, kMaxInflateRatio * bytes.size());
        throw;
    }
    allowanceBytes = allowed - plain.size();
    Input input(memorySource(plain));
    return ProfileDecoder(builder, dialect).decode(input);
}

} // namespace spanfire::formats::pprof
