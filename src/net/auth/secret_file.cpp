#include "net/auth/secret_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace spanfire::net {

Result<std::string> readSecretFile(const std::string& path) {
    constexpr std::size_t kLimit = std::size_t{1} << 20;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
    std::string text(kLimit + 1, '\0');
    if (file)
        text.resize(std::fread(text.data(), 1, text.size(), file.get()));
    if (!file || std::ferror(file.get()) != 0)
        return fail(Errc::Io, "{}: {}", path, std::strerror(errno));
    if (text.size() > kLimit)
        return fail(Errc::TooLarge, "{}: too large to be a token, key or certificate", path);
    if (text.starts_with("\xEF\xBB\xBF"))
        return text.substr(3);
    // Windows PowerShell redirects into UTF-16. Tokens and PEM are ASCII, so it is enough to
    // drop the zero bytes.
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        std::erase(text.erase(0, 2), '\0');
    return text;
}

} // namespace spanfire::net
