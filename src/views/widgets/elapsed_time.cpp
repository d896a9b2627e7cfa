#include "views/widgets/elapsed_time.h"

#include "model/base/time.h"
#include "views/widgets/labels.h"

namespace spanfire::views {

QString elapsedText(std::int64_t elapsedNs, std::int64_t precisionNs) {
    if (elapsedNs == 0)
        return "0";
    const bool inSeconds = std::abs(elapsedNs) >= kSecondNs || precisionNs >= kSecondNs / 10;
    const std::int64_t unitNs = inSeconds ? kSecondNs : kSecondNs / 1000;
    int decimals = 0;
    for (auto digitNs = unitNs; digitNs > std::max<std::int64_t>(precisionNs, 1); digitNs /= 10)
        ++decimals;
    return QString::number(static_cast<double>(elapsedNs) / static_cast<double>(unitNs), 'f',
                           decimals) +
           (inSeconds ? " s" : " ms");
}

QString momentText(std::int64_t timeNs, std::int64_t originNs) {
    constexpr std::int64_t kPrecisionNs = 100'000;
    return isDate(timeNs) ? clockText(timeNs) : elapsedText(timeNs - originNs, kPrecisionNs);
}

} // namespace spanfire::views
