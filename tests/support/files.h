#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace spanfire::test {

std::filesystem::path sourceDir();
std::filesystem::path binaryDir();
/// The recorded incident, and the right answers for it.
std::filesystem::path demoDir();
std::filesystem::path demoTruthFile();
/// Third-party files that are not part of the project: `$SPANFIRE_CORPUS`, or ../shared/corpus.
std::filesystem::path corpusDir();

std::string readAll(const std::filesystem::path& path);

/// An empty folder that is removed with all it holds.
class TempDir {
public:
    TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
    std::filesystem::path write(std::string_view name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

} // namespace spanfire::test

#define SKIP_WITHOUT_CORPUS()                                                                      \
    if (!std::filesystem::exists(::spanfire::test::corpusDir()))                                   \
    GTEST_SKIP() << "no corpus at " << ::spanfire::test::corpusDir()
