#pragma once

#include "model/formats/io/json.h"
#include "support/files.h"
#include "support/output.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

namespace spanfire::test {

/// What `spanfire top` answered.
struct TopAnswer {
    std::int64_t total = 0;
    std::map<std::string, std::int64_t> self;
    std::map<std::string, std::int64_t> withCallees;
    std::string messages;
};

/// A folder to record a program in.
class Recorded : public testing::Test {
protected:
    static std::filesystem::path source(std::string_view name) {
        return sourceDir() / "tests/interop/profilers" / name;
    }

    std::filesystem::path compiledShop() const {
        outputOf({"cc", "-O1", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", "-o",
                  folder / "shop", source("shop.c")});
        return folder / "shop";
    }

    static TopAnswer top(std::vector<std::string> arguments, const Environment& environment = {},
                         const std::string& input = {}) {
        arguments.insert(arguments.begin(), {"top", "--json", "--limit", "0"});
        const auto done = run(spanfireCommand(arguments), environment, input);
        EXPECT_EQ(done.status, 0) << done.err;
        formats::JsonParser parser;
        const auto json = parser.parse(done.out);
        TopAnswer answer{.total = json["total"].integer(), .messages = done.err};
        for (const auto row : json["functions"].items()) {
            answer.self[std::string(row["name"].text())] += row["self"].integer();
            answer.withCallees[std::string(row["name"].text())] += row["total"].integer();
        }
        return answer;
    }

    TempDir folder;
    std::filesystem::path file = folder / "recording";
};

} // namespace spanfire::test
