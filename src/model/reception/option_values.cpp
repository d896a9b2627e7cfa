#include "model/reception/option_values.h"

namespace spanfire::reception {

Result<void> takeText(std::string& target, std::string_view text) {
    if (text.empty())
        return fail(Errc::Usage, "the value is empty");
    target = text;
    return {};
}

std::string exactSize(std::uint64_t bytes) {
    if (bytes == 0)
        return {};
    static constexpr std::pair<std::uint64_t, std::string_view> kUnits[] = {
        {1 << 30, "GiB"}, {1'000'000'000, "GB"}, {1 << 20, "MiB"}, {1'000'000, "MB"}};
    for (const auto& [size, name] : kUnits)
        if (bytes % size == 0)
            return fmt::format("{}{}", bytes / size, name);
    return std::to_string(bytes);
}

} // namespace spanfire::reception
