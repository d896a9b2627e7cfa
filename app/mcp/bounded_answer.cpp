#include "mcp/bounded_answer.h"

#include <simdjson.h>

#include <map>

namespace spanfire::mcp {
namespace {

/// Writes a copy of a document with shorter texts and lists. Our own answers nest a few levels
/// only.
class Shortener {
public:
    Shortener(std::size_t mostItems, std::size_t mostLetters, std::size_t mostBytes)
        : mostItems_(mostItems), mostLetters_(mostLetters), mostBytes_(mostBytes) {}

    /// None if it is still too long.
    std::optional<std::string> write(simdjson::dom::object answer, const answers::Reply& reply) && {
        json_.beginObject();
        for (const auto [key, value] : answer)
            if (key != "truncated")
                writeMember(key, value, std::string(key));
        if (!reply.warnings.empty()) {
            json_.key("warnings").beginArray();
            for (const auto& warning :
                 std::span(reply.warnings)
                     .first(keptOf(reply.warnings.size(), mostItems_, "warnings")))
                json_.value(shortened(warning, "warnings"));
            json_.endArray();
        }
        std::vector<std::string> cut;
        cut.reserve(cutLists_.size() + cutTexts_.size() + 1);
        for (const auto& [place, counts] : cutLists_)
            cut.push_back(fmt::format("{}: the first {} of {} are shown", place, counts.first,
                                      counts.second));
        for (const auto& [place, count] : cutTexts_)
            cut.push_back(fmt::format("{}: {} cut after {} bytes", place, countOf(count, "text"),
                                      mostLetters_));
        if (!reply.leftOut.empty())
            cut.push_back("the limit left out " + reply.leftOut);
        json_.field("truncated", !cut.empty());
        if (!cut.empty())
            json_.field("cut", cut);
        json_.endObject();
        return json_.text().size() <= mostBytes_ ? std::optional(json_.text()) : std::nullopt;
    }

private:
    /// The values of one row, a call path and a set of attributes mean little when cut.
    static constexpr std::size_t kMostValues = 100;

    std::size_t keptOf(std::size_t count, std::size_t most, const std::string& place) {
        if (count > most)
            cutLists_[place] = {most, std::max(count, cutLists_[place].second)};
        return std::min(count, most);
    }

    std::string shortened(std::string_view text, const std::string& place) {
        if (text.size() <= mostLetters_)
            return std::string(text);
        ++cutTexts_[place];
        auto end = mostLetters_;
        while (end > 0 && (text[end] & 0xC0) == 0x80) // Not inside a character.
            --end;
        return std::string(text.substr(0, end)) + "…";
    }

    void writeMember(std::string_view key, simdjson::dom::element value, const std::string& place) {
        json_.key(shortened(key, place));
        writeValue(value, place);
    }

    void writeValue(simdjson::dom::element value, const std::string& place) {
        if (json_.text().size() > mostBytes_)
            return;
        if (value.is_array()) {
            const auto items = value.get_array().value_unsafe();
            const bool holdsRows = items.at(0).is_object() || items.at(0).is_array();
            auto left = keptOf(items.size(),
                               holdsRows ? mostItems_ : std::max(mostItems_, kMostValues), place);
            json_.beginArray();
            for (auto item = items.begin(); left-- > 0; ++item)
                writeValue(*item, place + "[]");
            json_.endArray();
        } else if (value.is_object()) {
            const auto members = value.get_object().value_unsafe();
            auto left = keptOf(members.size(), std::max(mostItems_, kMostValues), place);
            json_.beginObject();
            for (auto member = members.begin(); left-- > 0; ++member)
                writeMember(member.key(), member.value(),
                            place.ends_with("attributes")
                                ? place
                                : fmt::format("{}.{}", place, member.key().substr(0, 40)));
            json_.endObject();
        } else if (value.is_string()) {
            json_.value(shortened(value.get_string().value_unsafe(), place));
        } else if (value.is_int64()) {
            json_.value(value.get_int64().value_unsafe());
        } else if (value.is_number()) {
            json_.value(value.get_double().value_unsafe());
        } else if (value.is_bool()) {
            json_.value(value.get_bool().value_unsafe());
        } else {
            json_.value(nullptr);
        }
    }

    std::size_t mostItems_;
    std::size_t mostLetters_;
    std::size_t mostBytes_;
    JsonWriter json_;
    /// By place, as in "spans[].name": how many are kept, of how many at most.
    std::map<std::string, std::pair<std::size_t, std::size_t>> cutLists_;
    std::map<std::string, std::int64_t> cutTexts_;
};

} // namespace

Result<std::string> boundedAnswer(const answers::Reply& reply, std::size_t mostBytes) {
    constexpr std::size_t kLongText = 1000;
    constexpr std::size_t kShortText = 100;
    simdjson::dom::parser parser;
    simdjson::dom::object answer;
    if (const auto error = parser.parse(reply.text).get(answer))
        return fail(Errc::TooLarge, "the answer is too large: {}", simdjson::error_message(error));
    if (auto whole = Shortener(mostBytes, mostBytes, mostBytes).write(answer, reply))
        return *std::move(whole);
    for (const auto letters : {kLongText, kShortText})
        for (auto items = mostBytes; items > 0; items = items * 4 / 5)
            if (auto fitting = Shortener(items, letters, mostBytes).write(answer, reply))
                return *std::move(fitting);
    return fail(Errc::TooLarge, "even one row of the answer is larger than {}; ask for less",
                formatBytes(static_cast<double>(mostBytes)));
}

} // namespace spanfire::mcp
