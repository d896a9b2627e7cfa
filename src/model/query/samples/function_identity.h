#pragma once

#include "model/store/snapshot.h"

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// Which of a dictionary's function entries are one function of the program.
///
/// Entries are one function if their names agree once they are demangled and the compiler's marks
/// are gone: "JS:~price" and "JS:*price" are "price". They are several if their source files
/// differ: "init" of db.c and "init" of ui.c. Two paths to a file of one name are one file, built
/// in two places, unless a profile holds both.
struct FunctionIdentities {
    struct Identity {
        std::string_view name;
        std::string_view label; ///< "init (db.c)" where several functions have the name.
        /// Several paths were taken for one file, which another profile could disprove.
        bool isUncertain = false;
    };
    static constexpr std::uint32_t kNone = ~0U;

    std::vector<Identity> all;
    std::vector<std::uint32_t> byEntry; ///< By `FunctionId`; `kNone` if it is nameless or unused.
};

/// Names that the dictionary does not hold are added to `madeNames`.
FunctionIdentities identifyFunctions(const store::Snapshot& snapshot,
                                     std::deque<std::string>& madeNames);

/// As the producer spelt it.
std::string_view storedName(const data::Dictionary& dictionary, data::FunctionId function);

/// False for a placeholder, and for a header, whose code may be part of any function.
bool isSourceFile(std::string_view path);

} // namespace spanfire::query
