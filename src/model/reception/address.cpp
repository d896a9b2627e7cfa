#include "model/reception/address.h"

#include "model/base/text.h"

namespace spanfire::reception {

std::string Address::text() const {
    return host.find(':') == host.npos ? fmt::format("{}:{}", host, port)
                                       : fmt::format("[{}]:{}", host, port);
}

Result<std::optional<Address>> parseAddress(std::string_view text) {
    text = trim(text);
    if (lowerCase(text) == "off")
        return std::nullopt;
    const auto colon = text.rfind(':');
    const auto port = parseInt<std::uint16_t>(text.substr(colon + 1));
    auto host = colon == text.npos ? "127.0.0.1" : text.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed)
        host = host.substr(1, host.size() - 2);
    if (!port || host.find_first_of(bracketed ? "/[] " : ":/[] ") != host.npos)
        return fail(Errc::Usage, "'{}' is not HOST:PORT, such as 127.0.0.1:4317, nor 'off'", text);
    if (host.empty())
        return fail(Errc::Usage,
                    "'{0}' has no host; use 127.0.0.1:{1} for this machine or 0.0.0.0:{1} for all",
                    text, *port);
    return Address{std::string(host), *port};
}

std::string textOf(const std::optional<Address>& address) {
    return address ? address->text() : "off";
}

bool isLoopback(std::string_view host) {
    if (host.starts_with("::ffff:"))
        host.remove_prefix(7);
    if (host.starts_with("127."))
        return host.find_first_not_of("0123456789.") == host.npos;
    return host == "::1" || lowerCase(host) == "localhost";
}

} // namespace spanfire::reception
