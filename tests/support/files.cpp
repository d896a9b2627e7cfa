#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace spanfire::test {

std::filesystem::path sourceDir() {
    return SPANFIRE_SOURCE_DIR;
}

std::filesystem::path binaryDir() {
    return SPANFIRE_BINARY_DIR;
}

std::filesystem::path demoDir() {
    return sourceDir() / "resources/demo";
}

std::filesystem::path demoTruthFile() {
    return sourceDir() / "tests/data/incident_truth.json";
}

std::filesystem::path corpusDir() {
    const char* chosen = std::getenv("SPANFIRE_CORPUS");
    return chosen ? std::filesystem::path(chosen) : sourceDir().parent_path() / "shared/corpus";
}

std::string readAll(const std::filesystem::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

TempDir::TempDir() {
    auto pattern = (std::filesystem::temp_directory_path() / "spanfire-test-XXXXXX").string();
    if (!mkdtemp(pattern.data()))
        throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(std::string_view name, std::string_view bytes) const {
    auto path = path_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

} // namespace spanfire::test
