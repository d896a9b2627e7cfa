#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"

#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>

/// The steps in making a batch that several formats share.
namespace spanfire::formats {

struct TypeName {
    std::string_view type;
    std::string_view unit;
};

/// The last type is the one shown by default.
data::Profile newProfile(data::DictionaryBuilder& builder, std::span<const TypeName> types);
data::Profile newProfile(data::DictionaryBuilder& builder, std::initializer_list<TypeName> types);

struct Row {
    data::StackId stack{};
    data::AttributesId attributes{};
    std::int64_t timeNs = 0;
};

/// Takes a value for each of the profile's types, and ignores any further ones.
void addRow(data::Profile& profile, const Row& row, std::initializer_list<std::int64_t> values);

/// `frameType` is a value of `profile.frame.type`, such as "kernel", or empty.
data::LocationId withFrameType(data::DictionaryBuilder& builder, data::Location location,
                               std::string_view frameType);

/// Functions are told apart by name, and most of JavaScript's have none. These get their place.
std::string scriptFunctionName(std::string_view name, std::string_view url, std::int64_t line);

/// "main" for "main+0x1c" and for "main+28".
std::string_view withoutOffset(std::string_view symbol);

/// A location with a function and the binary that it lies in, which may be empty.
data::LocationId frameInBinary(data::DictionaryBuilder& builder, std::string_view name,
                               std::string_view binary, std::string_view frameType = {});

data::Attribute numberAttribute(data::DictionaryBuilder& builder, std::string_view key,
                                std::int64_t number);

/// Drops repeated warnings, and all after the first few.
void addWarning(data::Batch& batch, std::string message);

/// Counts one kind of minor defect that a reader repaired, to warn of them all at once.
class Repairs {
public:
    /// `number` is the place of the record, such as an event, counted from 1.
    void note(std::uint64_t number) { first_ = count_++ == 0 ? number : first_; }
    std::uint64_t count() const { return count_; }
    /// "event 7 and 4 more: WHAT"; nothing if there were none.
    void report(data::Batch& batch, std::string_view noun, std::string_view what) const;

private:
    std::uint64_t count_ = 0;
    std::uint64_t first_ = 0;
};

/// Stands in for a frame that a file uses but does not define.
inline constexpr std::string_view kUnknownFrame = "(unknown)";

/// For a value outside an enumeration, such as a span's kind.
void warnOfUnknown(data::Batch& batch, std::string_view what, std::string_view value,
                   std::string_view readAs);

/// Warns of a span whose start or end is missing or cannot be right. The span is kept.
void checkTimes(data::Batch& batch, const data::Span& span);

/// Reads one record of a document. If it is invalid by itself, the batch counts it as rejected.
void readOrReject(data::Batch& batch, std::string_view noun, std::uint64_t number,
                  const std::function<void()>& read);

data::Batch batchOf(const data::DictionaryBuilder& builder, data::Profile profile);

} // namespace spanfire::formats
