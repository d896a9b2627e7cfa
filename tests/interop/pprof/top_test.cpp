// `spanfire top` against `go tool pprof -top`, function by function.
#include "model/base/text.h"
#include "model/formats/io/json.h"
#include "model/formats/io/lines.h"
#include "model/formats/read.h"
#include "support/files.h"
#include "support/output.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <set>
#include <sstream>

namespace spanfire::test {
namespace {

/// Self and total by name. Functions that cost nothing are left out.
using Costs = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;

/// `go tool` would look for a rebuild on every call.
const std::string& pprofProgram() {
    static const std::string program(trim(outputOf({"go", "tool", "-n", "pprof"})));
    return program;
}

/// The part of a file's functions that has names, and the self cost of the rest. pprof names such
/// frames after their library and we after their address, so only the sum can be compared.
struct Table {
    Costs named;
    std::int64_t unnamedSelf = 0;
    std::set<std::string> split; ///< Names with a row for each of several files.
};

struct FileFacts {
    std::vector<std::pair<std::string, std::string>> types;
    std::set<std::string, std::less<>> functions;

    void add(Table& table, std::string_view name, std::int64_t self, std::int64_t total) const {
        if (!functions.contains(name)) {
            table.unnamedSelf += self;
        } else if (self != 0 || total != 0) {
            if (table.named.contains(std::string(name)))
                table.split.emplace(name);
            table.named[std::string(name)].first += self;
            table.named[std::string(name)].second += total;
        }
    }
};

FileFacts factsOf(const std::filesystem::path& path) {
    FileFacts facts;
    must(formats::readFile(path, {}, [&](const data::Batch& batch) {
        const auto& dictionary = batch.dictionary;
        for (const auto& type : batch.profiles.at(0).types)
            facts.types.emplace_back(dictionary[type.type], dictionary[type.unit]);
        for (const auto& function : dictionary.table<data::FunctionId>().items)
            facts.functions.emplace(trim(dictionary[function.name]));
        return Result<void>();
    }));
    return facts;
}

std::int64_t leadingNumber(std::string_view word) {
    return parseInt<std::int64_t>(word.substr(0, word.find_first_not_of("-0123456789"))).value();
}

Table theirTable(const std::filesystem::path& path, const FileFacts& facts, std::size_t type) {
    // Hiding the labels spares pprof most of its work, and changes no value.
    std::istringstream lines(outputOf(
        {pprofProgram(), "-top", "-symbolize=none", "-nodefraction=0", "-nodecount=0", "-taghide=.",
         fmt::format("-sample_index={}", type), "-unit=" + facts.types[type].second, path}));
    Table table;
    std::string line;
    while (std::getline(lines, line) && !trim(line).starts_with("flat ")) {
    }
    while (std::getline(lines, line)) {
        std::string_view rest = line;
        std::array<std::string_view, 5> columns; // flat, flat%, sum%, cum, cum%
        for (auto& column : columns)
            column = formats::takeWord(rest);
        for (const std::string_view note : {" (inline)", " (partial-inline)"})
            rest.remove_suffix(rest.ends_with(note) ? note.size() : 0);
        facts.add(table, trim(rest), leadingNumber(columns[0]), leadingNumber(columns[3]));
    }
    return table;
}

Table ourTable(const std::filesystem::path& path, const FileFacts& facts, std::size_t type) {
    const auto& [name, unit] = facts.types[type];
    formats::JsonParser parser;
    const auto top = parser.parse(outputOf(
        spanfireCommand({"top", path, "--json", "--limit", "0", "--type", name + ":" + unit})));
    Table table;
    for (const auto row : top["functions"].items())
        facts.add(table, trim(row["name"].text()), row["self"].integer(), row["total"].integer());
    return table;
}

void expectSameAsPprof(const std::filesystem::path& folder, std::string_view extension) {
    std::size_t compared = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        if (!file.path().string().ends_with(extension))
            continue;
        const auto facts = factsOf(file);
        for (std::size_t type = 0; type < facts.types.size(); ++type) {
            SCOPED_TRACE(file.path().filename().string() + " " + facts.types[type].first);
            auto theirs = theirTable(file, facts, type);
            auto ours = ourTable(file, facts, type);
            // pprof has one row for a name. Totals do not add up where one namesake calls another.
            for (const auto& name : ours.split) {
                EXPECT_GE(ours.named[name].second, theirs.named[name].second) << name;
                ours.named[name].second = theirs.named[name].second;
            }
            EXPECT_THAT(ours.named, testing::ContainerEq(theirs.named));
            EXPECT_EQ(ours.unnamedSelf, theirs.unnamedSelf);
            compared += theirs.named.size();
        }
    }
    EXPECT_GT(compared, 0U);
    fmt::print("compared {} functions\n", compared);
}

TEST(GoToolPprof, AgreesOnTheDemo) {
    expectSameAsPprof(demoDir(), ".pprof");
}

TEST(GoToolPprof, AgreesOnTheCorpus) {
    SKIP_WITHOUT_CORPUS();
    expectSameAsPprof(corpusDir() / "pprof", "");
}

} // namespace
} // namespace spanfire::test
