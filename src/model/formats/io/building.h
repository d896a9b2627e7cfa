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

data::Attribute numberAttribute(data::DictionaryBuilder& builder, std::string_view key,
                                std::int64_t number);

/// Repeats are dropped, and so is all after the first few.
void addWarning(data::Batch& batch, std::string message);

/// Reads one record of a document. If it is invalid by itself, the batch counts it as rejected.
void readOrReject(data::Batch& batch, std::string_view noun, std::uint64_t number,
                  const std::function<void()>& read);

data::Batch batchOf(const data::DictionaryBuilder& builder, data::Profile profile);

} // namespace spanfire::formats
