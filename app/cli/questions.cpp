// A command for each question in `answers::questionTypes`.
#include "model/answers/questions.h"

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/source_options.h"
#include "core/sources.h"
#include "model/query/selection/excerpt.h"

#include <memory>

namespace spanfire::cli {
namespace {

/// By `answers::Gate`.
constexpr int kGateStatuses[] = {kDone, 3, 4};

struct QuestionArguments : SourceOptions {
    answers::Request request;
    std::string sourceFolder;
    bool markdown = false;
    bool csv = false;

    answers::Format format() const {
        using enum answers::Format;
        return json ? Json : markdown ? Markdown : csv ? Csv : Text;
    }
    answers::Context context() const { return {sources, sourceFolder}; }
};

int printReply(const answers::Reply& reply) {
    for (const auto& warning : reply.warnings)
        warn("warning: " + warning);
    print(reply.text);
    return kGateStatuses[raw(reply.gate)];
}

/// None if the question needs more than samples and the span's own trace. The caller then reads the
/// whole workspace, which also reports any error met here.
std::optional<answers::Reply> replyFromExcerpt(const QuestionArguments& arguments) {
    const auto& request = arguments.request;
    if (!request.askExcerpt || !query::suitsExcerpt(*request.selection) ||
        !core::readsInPlace(arguments.sources, arguments.import))
        return std::nullopt;
    const auto excerpt =
        store::Workspace::open(arguments.sources[0], store::Access::Read)
            .and_then([&](const auto& opened) {
                return opened->excerpt(request.selection->span.value_or(SpanId{}),
                                       request.selection->trace.value_or(TraceId{}));
            });
    if (!excerpt)
        return std::nullopt;
    const query::Dataset data(*excerpt);
    data.warm();
    return request.askExcerpt(data, arguments.context(), arguments.format());
}

int runQuestion(const QuestionArguments& arguments) {
    showProgress("Reading");
    if (const auto reply = replyFromExcerpt(arguments))
        return printReply(*reply);
    return arguments.answer([&](const query::Dataset& data) {
        return arguments.request.ask(data, arguments.context(), arguments.format()).map(printReply);
    });
}

Run defineQuestion(const answers::QuestionType& type, Flags& flags) {
    const auto arguments = std::make_shared<QuestionArguments>();
    arguments->request = type.make();
    arguments->import.keepsInputsApart = type.comparesSources;
    arguments->declare(flags);
    flags.flag("--markdown", arguments->markdown, "Print Markdown");
    if (type.hasCsv)
        flags.flag("--csv", arguments->csv, "Print CSV");
    if (type.readsSourceFiles)
        addSourceFolderFlag(flags, arguments->sourceFolder);
    addParameters(flags, arguments->request.parameters);
    flags.explain(type.guide);
    return [arguments] { return runQuestion(*arguments); };
}

const auto kQuestionCommands = [] {
    std::vector<Command> commands;
    for (const auto& type : answers::questionTypes())
        commands.emplace_back(type.order, type.name, type.summary,
                              [&type](Flags& flags) { return defineQuestion(type, flags); });
    return commands;
}();

} // namespace
} // namespace spanfire::cli
