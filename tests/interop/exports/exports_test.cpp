// Other people's programs reading what `spanfire export` writes.
#include "model/base/text.h"
#include "support/files.h"
#include "support/output.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <sstream>

#include <unistd.h>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// `pprof -raw` with each id replaced by what it stands for, and the samples in sorted order.
class RawReport {
public:
    explicit RawReport(const fs::path& file) {
        static const std::string pprof(trim(outputOf({"go", "tool", "-n", "pprof"})));
        std::istringstream lines(outputOf({pprof, "-raw", "-symbolize=none", file}));
        for (std::string line; std::getline(lines, line);)
            take(line);
        for (auto& [id, text] : locations_)
            if (const auto at = text.find(" M="); at != text.npos) {
                const auto end = text.find(' ', at + 1);
                text.replace(at, end - at, mappings_.at(text.substr(at + 3, end - at - 3)));
            }
    }

    const std::string& header() const { return header_; }

    std::vector<std::string> samples() const {
        std::vector<std::string> all;
        for (const auto& [values, ids, labels] : samples_) {
            auto& text = all.emplace_back(values + labels);
            std::istringstream each(ids);
            for (std::string id; each >> id;)
                text.append("\n").append(locations_.at(id));
        }
        std::ranges::sort(all);
        return all;
    }

private:
    void take(const std::string& line) {
        if (line == "Samples:" || line == "Locations" || line == "Mappings") {
            section_ = line;
            return;
        }
        const auto colon = line.find(": ");
        const auto before = std::string(trim(line.substr(0, colon)));
        const bool isNumbered =
            colon != line.npos && before.find_first_not_of("-0123456789 ") == line.npos;
        if (section_ == "Mappings" && isNumbered)
            mappings_[before] = line.substr(colon);
        else if (section_ == "Locations")
            locations_[isNumbered ? location_ = before : location_] +=
                isNumbered ? line.substr(colon) : line;
        else if (!section_.empty() && isNumbered)
            samples_.push_back({before, line.substr(colon + 2), ""});
        else
            (samples_.empty() ? header_ : samples_.back()[2]) += line + "\n";
    }

    std::string section_;
    std::string location_;
    std::string header_;
    std::vector<std::array<std::string, 3>> samples_;
    std::map<std::string, std::string> locations_;
    std::map<std::string, std::string> mappings_;
};

void expectPprofSeesNoChange(const fs::path& original) {
    SCOPED_TRACE(original);
    const TempDir folder;
    auto source = original;
    for (const auto* format : {"otlp", "otlp-json", "pprof"}) {
        const auto done =
            run(spanfireCommand({"export", source, "--format", format, "-o", folder / format}));
        ASSERT_THAT(done.err,
                    testing::MatchesRegex("(spanfire: warning: [^\n]* no symbols [^\n]*\n)?"));
        source = folder / format;
    }
    const RawReport before(original);
    const RawReport after(source);
    EXPECT_EQ(after.header(), before.header());
    const auto wanted = before.samples();
    const auto found = after.samples();
    ASSERT_EQ(found.size(), wanted.size());
    ASSERT_FALSE(wanted.empty());
    if (const auto [ours, theirs] = std::ranges::mismatch(found, wanted); ours != found.end()) {
        EXPECT_EQ(*ours, *theirs);
    }
}

TEST(GoPprof, SeesNoChangeInTheDemoAfterARoundTrip) {
    expectPprofSeesNoChange(demoDir() / "checkout-4.2.0.cpu.1.pprof");
}

TEST(GoPprof, SeesNoChangeInTheCorpusAfterARoundTrip) {
    SKIP_WITHOUT_CORPUS();
    for (const auto& entry : fs::directory_iterator(corpusDir() / "pprof"))
        expectPprofSeesNoChange(entry.path());
}

/// Acts as a user would, and leaves what the page then shows in the title.
constexpr auto kVisit = R"(<script>
const boxes = () => [...document.querySelectorAll("#graph div")];
const shown = () => boxes().map(box => `${box.textContent}=${Math.round(parseFloat(box.style.width))}`).join(" ");
const seen = [document.title, shown()];
boxes().find(box => box.textContent === "work").click();
seen.push(shown());
search.value = "WORK";
search.dispatchEvent(new Event("input"));
seen.push(document.getElementById("matched").textContent, `${document.images.length} images`);
document.title = encodeURI(seen.join(" / ")).replaceAll("%20", " ");
</script>)";

TEST(Browser, ZoomsAndSearchesTheHtmlExport) {
    const TempDir folder;
    const auto stacks =
        folder.write("stacks", "main;work;work 6\nmain;work 2\nmain;</script><img> 2\n");
    const auto page = outputOf(spanfireCommand({"export", stacks, "--format", "html", "-o", "-"}));
    std::vector<std::string> command{"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--user-data-dir=" + (folder / "browser").string(),
                                     "--dump-dom",
                                     "file://" + folder.write("page.html", page + kVisit).string()};
    if (geteuid() == 0) // Chromium refuses to run its sandbox as root.
        command.emplace_back("--no-sandbox");
    EXPECT_THAT(outputOf(command),
                HasSubstr("<title>samples: 10 in 10 samples"
                          " / all=100 main=100 work=80 %3C/script%3E%3Cimg%3E=20 work=60"
                          " / all=100 main=100 work=100 work=75"
                          " / Matched 8, 80.0%25 / 0 images</title>"));
}

} // namespace
} // namespace spanfire::test
