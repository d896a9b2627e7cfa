#pragma once

#include "model/data/dictionary_builder.h"
#include "model/formats/firefox/column.h"

#include <map>

namespace spanfire::formats::firefox {

/// A list of strings, each interned once however often it is used.
class Strings {
public:
    Strings(Json owner, data::DictionaryBuilder& builder);

    std::string_view text(Json index) const { return column_.at(index).text(); }
    data::StringId id(Json index);

private:
    data::DictionaryBuilder& builder_;
    Column column_;
    std::vector<data::StringId> ids_;
};

/// The entries of a `libs` list, as mappings.
class Libraries {
public:
    Libraries(Json owner, data::DictionaryBuilder& builder);

    /// None for null and -1.
    data::MappingId at(Json index) const;
    /// An address of the running process, as a place in its library if it lies in one.
    data::Location locate(std::uint64_t address) const;

private:
    struct Range {
        std::uint64_t start = 0;
        std::uint64_t base = 0;
        data::MappingId mapping{};
    };

    Column column_;
    std::vector<data::MappingId> mappings_;
    std::map<std::uint64_t, Range> byEnd_;
};

/// A `stackTable`, with the tables of frames and functions behind it.
class Stacks {
public:
    /// `owner` is a thread, or the `shared` part of a processed profile.
    Stacks(Json owner, Strings& strings, const Column& sourceFiles, const Libraries& libraries,
           data::DictionaryBuilder& builder);

    data::StackId at(Json index) const;

private:
    Column frames_;
    std::vector<data::StackId> stacks_;
};

} // namespace spanfire::formats::firefox
