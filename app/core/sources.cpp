#include "core/sources.h"

#include "core/pulling.h"
#include "model/base/text.h"
#include "net/client/fetch.h"

#include <deque>
#include <ranges>

namespace spanfire::core {
namespace {

using std::chrono::seconds;

/// How long a profile endpoint records, sending nothing, before it answers.
std::optional<seconds> recordingTime(const net::Url& url) {
    constexpr std::string_view kKey = "seconds=";
    for (const auto part : std::views::split(url.query, '&'))
        if (const std::string_view pair(part.begin(), part.end()); pair.starts_with(kKey))
            if (const auto count = parseInt<std::uint32_t>(pair.substr(kKey.size())))
                return seconds(*count);
    if (url.path.ends_with("/pprof/profile"))
        return seconds(30); // Go's default.
    return std::nullopt;
}

Result<std::string> download(const std::string& name, const ingest::ImportOptions& options) {
    const auto url = net::parseUrl(name);
    SPANFIRE_TRY(url);
    const auto recording = recordingTime(*url).value_or(seconds(0));
    net::FetchOptions fetching{.stop = options.stop};
    fetching.patience += recording;
    if (options.progress)
        fetching.progress = [&, start = std::chrono::steady_clock::now()](auto done, auto total) {
            const auto waited = floor<seconds>(std::chrono::steady_clock::now() - start);
            const auto text = done == 0 && waited < recording
                                  ? fmt::format("{} (recording, {} s left)", url->shown,
                                                (recording - waited).count())
                                  : url->shown;
            options.progress({text, done, total});
        };
    auto body = net::fetch(name, fetching);
    if (options.progress)
        options.progress({url->shown, 1, 1}); // Ends the progress, on failure too.
    return body;
}

ingest::ImportReport importLink(ingest::Ingest& ingest, const std::string& name,
                                const ingest::ImportOptions& options) {
    const net::ClientOptions client{.stop = options.stop};
    const auto opened = openLink(name, {}, client);
    if (opened)
        return pullLink(ingest, *opened, client, options, name);
    if (opened.error().code == Errc::Cancelled)
        return {.cancelled = true};
    return {
        .errors = {within(shownName(name).substr(0, shownName(name).find('?')), opened.error())}};
}

} // namespace

std::string shownName(const std::string& name) {
    if (!net::isUrl(name))
        return name;
    const auto host = name.find("://") + 3;
    const auto at = name.rfind('@', name.find_first_of("/?#", host));
    return at == name.npos ? name : name.substr(0, host) + name.substr(at + 1);
}

ingest::ImportReport importSources(ingest::Ingest& ingest, const std::vector<std::string>& names,
                                   const ingest::ImportOptions& options) {
    std::vector<ingest::Input> inputs;
    std::deque<std::string> bodies;
    std::vector<Error> errors;
    ingest::ImportReport pulled;
    for (const auto& name : names) {
        if (!net::isUrl(name))
            inputs.push_back({name});
        else if (net::isPageLink(name))
            addTo(pulled, importLink(ingest, name, options));
        else if (auto body = download(name, options))
            inputs.push_back({shownName(name), bodies.emplace_back(*std::move(body))});
        else if (body.error().code != Errc::Cancelled)
            errors.push_back(within(shownName(name), body.error()));
    }
    auto report = ingest::importInputs(ingest, inputs, options);
    report.errors.insert(report.errors.begin(), errors.begin(), errors.end());
    addTo(report, pulled);
    return report;
}

bool readsInPlace(const std::vector<std::string>& names, const ingest::ImportOptions& options) {
    return names.size() == 1 && options.resource.empty() && options.symbolFolders.empty() &&
           !options.debuginfod && store::Workspace::isWorkspace(names[0]);
}

Result<Loaded> loadSources(const std::vector<std::string>& names,
                           const ingest::ImportOptions& options) {
    using store::Workspace;
    const bool inPlace = readsInPlace(names, options);
    const auto workspace =
        inPlace ? Workspace::open(names[0], store::Access::Read) : Workspace::temporary();
    SPANFIRE_TRY(workspace);
    ingest::ImportReport report{.files = 1};
    if (!inPlace) {
        ingest::Ingest ingest(*workspace);
        report = importSources(ingest, names, options);
    }
    return Loaded{*workspace, std::move(report)};
}

} // namespace spanfire::core
