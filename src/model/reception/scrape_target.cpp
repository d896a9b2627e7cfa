#include "model/reception/scrape_target.h"

#include "model/base/text.h"

namespace spanfire::reception {
namespace {

constexpr std::string_view kPprofPath = "/debug/pprof";

/// Some servers mount the pages elsewhere, as in /admin/pprof.
std::string pprofFolderOf(std::string_view path) {
    constexpr std::string_view kFolder = "/pprof/";
    auto folder = std::string(path) + '/';
    if (const auto at = folder.rfind(kFolder); at != folder.npos)
        return folder.substr(0, at + kFolder.size() - 1);
    return folder.erase(folder.find_last_not_of('/') + 1).append(kPprofPath);
}

} // namespace

std::string ScrapeTarget::instance() const {
    const auto rest = url.substr(url.find("://") + 3);
    return rest.ends_with(kPprofPath) ? rest.substr(0, rest.size() - kPprofPath.size()) : rest;
}

std::string ScrapeTarget::urlOf(std::string_view page) const {
    return fmt::format("{}/{}", url, page)
        .insert(url.find("://") + 3, login.empty() ? "" : login + '@');
}

std::string ScrapeTarget::text() const {
    return service.empty() ? url : fmt::format("{}={}", service, url);
}

Result<ScrapeTarget> parseScrapeTarget(std::string_view text) {
    ScrapeTarget target;
    auto rest = trim(text);
    if (const auto equals = rest.find('='); equals < rest.find_first_of(":?")) {
        target.service = trim(rest.substr(0, equals));
        rest = trim(rest.substr(equals + 1));
    }
    std::string scheme = "http";
    if (const auto end = rest.find("://"); end != rest.npos) {
        scheme = lowerCase(rest.substr(0, end));
        rest.remove_prefix(end + 3);
    }
    rest = rest.substr(0, rest.find_first_of("?#"));
    auto host = rest.substr(0, rest.find('/'));
    const auto path = rest.substr(host.size());
    if (const auto at = host.rfind('@'); at != host.npos) {
        target.login = host.substr(0, at);
        host.remove_prefix(at + 1);
    }
    const auto colon = host.ends_with(']') ? host.npos : host.rfind(':');
    const bool hasBadPort =
        colon != host.npos && parseInt<std::uint16_t>(host.substr(colon + 1)).value_or(0) == 0;
    // The text is not quoted, since it may hold a password.
    if ((scheme != "http" && scheme != "https") || host.empty() || hasBadPort ||
        parseInt<int>(host) || rest.find_first_of(" \t") != rest.npos)
        return fail(Errc::Usage, "expected [SERVICE=]URL, such as shop=http://127.0.0.1:6060");
    // Go programs write their address as ":6060".
    target.url = fmt::format("{}://{}{}{}", scheme, colon == 0 ? "127.0.0.1" : "", host,
                             pprofFolderOf(path));
    return target;
}

} // namespace spanfire::reception
