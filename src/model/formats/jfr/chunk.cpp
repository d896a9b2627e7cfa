#include "model/formats/jfr/chunk.h"

#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"

#include <bit>

namespace spanfire::formats::jfr {
namespace {

constexpr std::uint64_t kConstantPoolRecord = 1;
constexpr int kMaxStructDepth = 16;

} // namespace

Item Members::operator[](std::string_view name) const {
    for (std::size_t at = 0; at < items_.size(); ++at)
        if (type_->fields[at].name == name)
            return items_[at];
    return {};
}

std::size_t Chunk::sizeOf(std::string_view header) {
    Cursor cursor(header, 0, false);
    if (cursor.bytes(4) != std::string_view("FLR\0", 4))
        malformed("it does not start as a JFR chunk does");
    const auto major = cursor.bigEndian(2);
    const auto minor = cursor.bigEndian(2);
    if (major < 1 || major > 2)
        refuse(Errc::Unsupported, "JFR version {}.{}; only that of JDK 8u262 and later is read",
               major, minor);
    const auto size = cursor.bigEndian(8);
    const auto pools = cursor.bigEndian(8);
    if (size < kHeaderBytes || pools == 0 || cursor.bigEndian(8) == 0)
        cutShort("it is unfinished; stop or dump the recording first");
    if (size > kMaxDocumentBytes)
        refuse(Errc::TooLarge, "it is larger than the limit of {} MiB", kMaxDocumentBytes / kMiB);
    return size;
}

Chunk::Chunk(std::string_view bytes) : bytes_(bytes) {
    // Types that nest, or constants that are shared, could make endless work of a few bytes.
    constexpr std::size_t kStepsPerByte = 64;
    stepsLeft_ = kStepsPerByte * bytes.size() + kMiB;
    constexpr std::size_t kMetadataOffsetAt = 24;
    Cursor header(bytes, kMetadataOffsetAt, false);
    const auto metadata = header.bigEndian(8);
    startNs_ = static_cast<std::int64_t>(header.bigEndian(8));
    durationNs_ = static_cast<std::int64_t>(header.bigEndian(8));
    startTicks_ = static_cast<std::int64_t>(header.bigEndian(8));
    const auto ticksPerSecond = header.bigEndian(8);
    if (ticksPerSecond == 0)
        malformed("its clock has no ticks");
    tickNs_ = 1e9 / static_cast<double>(ticksPerSecond);
    packed_ = (header.bigEndian(4) & 1) != 0;
    types_ = readMetadata(cursorAt(metadata));
    forEachRecord([&](std::uint64_t type, Cursor& cursor) {
        if (type == kConstantPoolRecord)
            readPools(cursor);
    });
}

std::int64_t Chunk::lengthNs(std::int64_t ticks) const {
    return checkedRound(static_cast<double>(ticks) * tickNs_);
}

std::int64_t Chunk::timeNs(std::int64_t ticks) const {
    const auto since = static_cast<std::uint64_t>(ticks) - static_cast<std::uint64_t>(startTicks_);
    return checkedSum(startNs_, lengthNs(static_cast<std::int64_t>(since)));
}

void Chunk::forEachRecord(const std::function<void(std::uint64_t, Cursor&)>& visit) const {
    for (auto offset = kHeaderBytes; offset < bytes_.size();) {
        auto cursor = cursorAt(offset);
        const auto size = cursor.integer(4);
        if (size == 0 || size > bytes_.size() - offset)
            malformed("byte {}: an event cannot have {} bytes", offset, size);
        visit(cursor.integer(), cursor);
        offset += size;
    }
}

void Chunk::forEachEvent(const std::function<void(Item)>& visit) {
    forEachRecord([&](std::uint64_t id, Cursor& cursor) {
        if (const auto type = types_.find(id); id > kConstantPoolRecord && type != types_.end())
            visit({&type->second, cursor.offset()});
    });
}

void Chunk::readPools(Cursor& cursor) {
    for (int skipped = 0; skipped < 3; ++skipped) // Its time, duration and predecessor.
        cursor.integer();
    cursor.bytes(1);
    for (auto pools = cursor.count(); pools > 0; --pools) {
        spend(1);
        const auto id = cursor.integer();
        const auto type = types_.find(id);
        const auto count = cursor.count();
        if (type == types_.end() && count > 0)
            malformed("there are constants of type {}, which is never defined", id);
        for (auto left = count; left > 0; --left) {
            const auto key = cursor.integer();
            constants_.try_emplace({&type->second, key}, cursor.offset());
            skip(type->second, cursor, 0);
        }
    }
}

Item Chunk::pooled(const Type* type, std::uint64_t key) const {
    const auto found = constants_.find({type, key});
    return found == constants_.end() ? Item{} : Item{type, found->second};
}

void Chunk::spend(std::size_t steps) {
    if (steps > stepsLeft_)
        refuse(Errc::TooLarge, "it describes far more values than it has bytes");
    stepsLeft_ -= steps;
}

/// Recurses at most `kMaxStructDepth` deep.
void Chunk::skip(const Type& type, Cursor& cursor, int depth) {
    using enum Type::Form;
    const auto start = cursor.offset();
    if (type.form == Struct) {
        if (depth == kMaxStructDepth)
            refuse(Errc::TooLarge, "its types nest deeper than the limit of {}", kMaxStructDepth);
        for (const auto& field : type.fields)
            skip(field, cursor, depth + 1);
        return spend(1);
    }
    if (type.form == String) {
        if (const auto form = cursor.stringForm(); form == Cursor::StringForm::Utf8)
            cursor.bytes(cursor.count());
        else
            cursor.string(form);
    } else if (type.form == Byte || type.form == Float || type.form == Double) {
        cursor.bytes(type.form == Byte ? 1 : type.form == Float ? 4 : 8);
    } else {
        cursor.integer(type.form == Short ? 2 : type.form == Int ? 4 : 8);
    }
    spend(cursor.offset() - start);
}

void Chunk::skip(const Type::Field& field, Cursor& cursor, int depth) {
    auto left = field.array ? cursor.count() : 1;
    spend(field.pooled || left == 0 ? left + 1 : 0);
    for (; left > 0; --left) {
        if (field.pooled)
            cursor.integer();
        else
            skip(*field.type, cursor, depth);
    }
}

Members Chunk::members(Item item) {
    Members members;
    if (!item || item.array)
        return members;
    members.type_ = item.type;
    members.items_.reserve(item.type->fields.size());
    auto cursor = cursorAt(item.offset);
    for (const auto& field : item.type->fields) {
        if (field.pooled && !field.array) {
            spend(1);
            members.items_.push_back(pooled(field.type, cursor.integer()));
        } else {
            // No event that we read has an array of constants.
            members.items_.push_back(
                {field.pooled ? nullptr : field.type, cursor.offset(), field.array});
            skip(field, cursor, 0);
        }
    }
    return members;
}

std::vector<Item> Chunk::elements(Item item) {
    std::vector<Item> items;
    auto cursor = cursorAt(item.offset);
    for (auto left = item && item.array ? cursor.count() : 0; left > 0; --left) {
        items.push_back({item.type, cursor.offset()});
        skip(*item.type, cursor, 0);
    }
    return items;
}

std::int64_t Chunk::integer(Item item) {
    using enum Type::Form;
    auto cursor = cursorAt(item.offset);
    switch (item && !item.array ? item.type->form : Struct) {
    case Byte:
        return static_cast<std::int8_t>(cursor.bigEndian(1));
    case Short:
        return static_cast<std::int16_t>(cursor.integer(2));
    case Int:
        return static_cast<std::int32_t>(cursor.integer(4));
    case Long:
        return static_cast<std::int64_t>(cursor.integer());
    default:
        return 0;
    }
}

double Chunk::real(Item item) {
    auto cursor = cursorAt(item.offset);
    if (item && item.type->form == Type::Form::Float)
        return std::bit_cast<float>(static_cast<std::uint32_t>(cursor.bigEndian(4)));
    if (item && item.type->form == Type::Form::Double)
        return std::bit_cast<double>(cursor.bigEndian(8));
    return static_cast<double>(integer(item));
}

std::string Chunk::text(Item item) {
    // Each turn takes off a wrapper or follows a reference, and those may form a circle.
    for (int turn = 0; turn < kMaxStructDepth && item && !item.array; ++turn) {
        if (item.type->form != Type::Form::String) {
            const auto wrapped = members(item).items_;
            item = wrapped.empty() ? Item{} : wrapped[0];
            continue;
        }
        auto cursor = cursorAt(item.offset);
        if (const auto form = cursor.stringForm(); form != Cursor::StringForm::Pooled) {
            auto result = cursor.string(form);
            spend(result.size());
            return result;
        }
        item = pooled(item.type, cursor.integer());
    }
    return {};
}

} // namespace spanfire::formats::jfr
