#include "cli/output.h"

#include "cli/progress.h"
#include "model/base/text.h"

#include <cstdio>

namespace spanfire::cli {

void print(std::string_view bytes) {
    endProgress();
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
}

void printLine(std::string_view text) {
    print(printable(text) + '\n');
}

void printJson(const JsonWriter& json) {
    print(json.text() + '\n');
}

} // namespace spanfire::cli
