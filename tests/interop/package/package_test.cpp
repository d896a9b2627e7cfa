// What is installed, as the tools that will read it see it. tests/install has the fresh roots.
#include "model/base/text.h"
#include "support/files.h"
#include "support/output.h"

#include <gmock/gmock.h>

#include <regex>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

void expectSilentSuccess(const Words& command) {
    const auto finished = run(command);
    EXPECT_EQ(finished.status, 0) << command[0];
    EXPECT_EQ(finished.out + finished.err, "") << command[0];
}

/// The first group of each match.
Words matchesIn(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(DebianPackages, SatisfyLintianAndOnlyTheWindowDependsOnQt) {
    const TempDir build;
    for (const auto* name : {"spanfire", "spanfire-window", "cmake_install.cmake"})
        create_symlink(binaryDir() / name, build / name);
    const auto packages =
        matchesIn(outputOf({"env", "DEBFULLNAME=Package test", "DEBEMAIL=test@example.org",
                            sourceDir() / "installer/debian/package.sh", build.path()}),
                  "([^\n]+)\n");
    ASSERT_EQ(packages.size(), 2U);
    const auto& cli = packages[0];
    const auto& window = packages[1];
    expectSilentSuccess({"lintian", "--allow-root", "--fail-on", "error,warning", cli, window});
    EXPECT_THAT(outputOf({"dpkg-deb", "--field", cli, "Depends"}),
                AllOf(HasSubstr("libsqlite3"), Not(HasSubstr("qt")), Not(HasSubstr("-dev"))));
    EXPECT_THAT(outputOf({"dpkg-deb", "--field", window, "Depends"}),
                AllOf(HasSubstr("spanfire-cli (="), HasSubstr("libqt6widgets6")));
}

class Installed : public testing::Test {
protected:
    Installed() { outputOf({"cmake", "--install", binaryDir(), "--prefix", prefix.path()}); }

    /// What a shell offers at the end of the line, in a folder that holds cpu.pprof.
    Words offered(const std::string& shell, const std::string& line) const {
        const TempDir folder;
        folder.write("cpu.pprof", "");
        const auto script = sourceDir() / ("tests/interop/package/complete." + shell);
        return matchesIn(outputOf({"env", "-C", folder.path(), "HOME=" + prefix.path().string(),
                                   shell, script, share, line}),
                         "([^\\s]+)[^\n]*\n");
    }

    TempDir prefix;
    const fs::path share = prefix / "share";
};

TEST_F(Installed, TheCommandLineFindsItsWindow) {
    outputOf({prefix / "bin/spanfire", "--screenshot", prefix / "empty.png"});
    EXPECT_THAT(readAll(prefix / "empty.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Installed, TheDesktopEntryTheMetadataAndTheManPageAreValid) {
    expectSilentSuccess({"desktop-file-validate", share / "applications/spanfire.desktop"});
    expectSilentSuccess({"mandoc", "-Tlint", "-Wwarning", share / "man/man1/spanfire.1"});
    const auto metadata = run({"appstreamcli", "validate-tree", "--no-net", prefix.path()});
    EXPECT_EQ(metadata.status, 0) << metadata.out << metadata.err;
    EXPECT_THAT(metadata.out, HasSubstr(".metainfo.xml"));
}

TEST_F(Installed, ADesktopOpensProfilesAndWorkspacesWithIt) {
    outputOf({"update-mime-database", share / "mime"});
    outputOf({"update-desktop-database", share / "applications"});
    const auto gio = [&](const Words& words) {
        Words command{"env", "LC_ALL=C", "XDG_DATA_HOME=" + share.string(),
                      "PATH=" + (prefix / "bin:/usr/bin").string(), "gio"};
        command.insert(command.end(), words.begin(), words.end());
        return outputOf(command);
    };
    const auto profile = demoDir() / "pricing.cpu.pprof";
    const auto workspace = sourceDir() / "tests/data/format-1.spanfire";
    const std::pair<fs::path, std::string> files[] = {
        {profile, "application/x-pprof"},
        {prefix.write("pprof.shop.samples.cpu.001.pb.gz", readAll(profile)), "application/x-pprof"},
        {prefix.write("shop.pstats", "{)\3"), "application/x-pstats"},
        {prefix.write("before.data", "PERFILE2h"), "application/x-perf-data"},
        {prefix.write("callgrind.out.412", "events: Ir\n"), "application/x-kcachegrind"},
        {workspace, "application/x-spanfire"},
        {prefix.write("attachment", readAll(workspace)), "application/x-spanfire"}};
    for (const auto& [file, type] : files) {
        EXPECT_THAT(gio({"info", "-a", "standard::content-type", file}), HasSubstr(type + "\n"));
        EXPECT_THAT(gio({"mime", type}), testing::ContainsRegex("^Default.*: spanfire.desktop\n"));
    }
}

TEST_F(Installed, TheManPageHasEachCommandAndOptionThatHelpHas) {
    const auto page = outputOf({"mandoc", "-Thtml", share / "man/man1/spanfire.1"});
    const auto commands = matchesIn(outputOf({prefix / "bin/spanfire", "--help"}), "\n  ([a-z]+) ");
    EXPECT_THAT(commands, testing::IsSupersetOf({"demo", "top", "run"}));
    for (const auto& command : commands) {
        EXPECT_THAT(page, HasSubstr("<b>spanfire " + command + "</b>"));
        const auto help = outputOf({prefix / "bin/spanfire", command, "--help"});
        for (const auto& option : matchesIn(help, "\n  (?:-.,)?(--[a-z-]+)"))
            EXPECT_THAT(page, HasSubstr("<b>" + option + "</b>")) << command;
    }
}

TEST_F(Installed, EachShellCompletesCommandsOptionsAndFiles) {
    const std::pair<std::string, Words> cases[] = {
        {"spanfire ex", {"explain", "export"}},
        {"spanfire cp", {"cpu.pprof"}},
        {"spanfire --scree", {"--screenshot"}},
        {"spanfire top --scree", {}},
        {"spanfire diff cpu.pprof --fail", {"--fail-if-undecided", "--fail-on-regression"}},
        {"spanfire top cp", {"cpu.pprof"}},
        {"spanfire serve -w cp", {"cpu.pprof"}},
        {"spanfire top --focus cp", {}},
        {"spanfire run -- update-mime-d", {"update-mime-database"}},
    };
    for (const auto* shell : {"bash", "zsh", "fish"})
        for (const auto& [line, words] : cases)
            EXPECT_THAT(offered(shell, line), testing::UnorderedElementsAreArray(words))
                << shell << ": " << line;
}

} // namespace
} // namespace spanfire::test
