#pragma once

#include "model/answers/questions.h"
#include "model/query/asking.h"

#include <gmock/gmock.h>
#include <simdjson.h>

namespace spanfire::test {

/// As on the command line: the first word names the question.
inline answers::Request requestOf(const Words& words) {
    auto request =
        std::ranges::find(answers::questionTypes(), words[0], &answers::QuestionType::name)->make();
    for (std::size_t at = 1; at < words.size(); ++at) {
        const auto parameter =
            std::ranges::find(request.parameters, words[at], &answers::Parameter::name);
        if (parameter == request.parameters.end())
            throw std::runtime_error("no parameter " + words[at]);
        must(parameter->apply(parameter->valueName.empty() ? "" : words.at(++at)));
    }
    return request;
}

inline Result<answers::Reply> replyTo(const query::Dataset& data, const Words& words,
                                      answers::Format format = answers::Format::Json,
                                      const answers::Context& context = {}) {
    return requestOf(words).ask(data, context, format);
}

/// The part of the JSON answer that a pointer such as "/rows/0" names.
inline std::string jsonAt(const query::Dataset& data, const Words& words,
                          const std::string& pointer, const answers::Context& context = {}) {
    simdjson::dom::parser parser;
    return simdjson::minify(
        parser.parse(must(replyTo(data, words, answers::Format::Json, context)).text)
            .at_pointer(pointer));
}

/// A request in "shop" (span 1, with child 2) that calls "stock" (span 3).
inline std::shared_ptr<const query::Dataset> shopDataset() {
    Story story;
    story.service("shop");
    story.span({.id = 1, .name = "GET /", .attributes = {{"tenant", "a"}}});
    story.span(
        {.id = 2, .parent = 1, .name = "price", .startNs = 10 * kMs, .durationNs = 50 * kMs});
    story.profile(
        {{.stack = "main;handle", .value = 1, .span = 1, .timeNs = 5 * kMs},
         {.stack = "main;handle;price+round", .value = 20, .span = 2, .timeNs = 20 * kMs},
         {.stack = "main;gc", .value = 300, .timeNs = 200 * kMs, .labels = {{"tenant", "b"}}},
         {.stack = "main;idle", .value = 4000, .timeNs = 300 * kMs}});
    story.log(15 * kMs, "priced").span = SpanId{2};
    story.metric(0, "load", 0.5);
    story.service("stock");
    story.span(
        {.id = 3, .parent = 2, .name = "GET /stock", .startNs = 30 * kMs, .durationNs = 20 * kMs});
    story.profile({{.stack = "serve", .value = 50'000, .span = 3, .timeNs = 40 * kMs}});
    return datasetOf({story.batch()});
}

} // namespace spanfire::test
