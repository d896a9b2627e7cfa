#include "model/query/asking.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

/// Files as Go writes them: no resource, and only the CPU profiles carry span ids.
class GoFiles {
public:
    struct Process {
        std::string binary = "shop";
        std::uint64_t vdso = 0; ///< Not listed if zero.
    };

    /// Ten seconds of a pod, or of a process whose samples link to nothing.
    GoFiles& cpu(const std::string& pod, std::int64_t second, const Process& process) {
        const std::uint64_t span = pod.empty() ? 0 : ++spans_;
        if (span != 0)
            story_.resource({{"service.name", "shop"}, {"pod", pod}}).span({span});
        story_.resource({});
        map(story_.profile({{"work", 1, span}}, {.startNs = second * kSecondNs}), process);
        return *this;
    }

    GoFiles& heap(std::int64_t bytes, std::int64_t second, const Process& process) {
        story_.resource({});
        map(story_.profile({{"keep", bytes}}, {"inuse_space", "bytes", second * kSecondNs, 0, 0}),
            process);
        return *this;
    }

    auto data() const { return datasetOf({story_.batch()}); }
    std::int64_t heapOf(const std::string& pod) const {
        return totalOf(*data(), {"--type", "inuse_space", "--where", "pod=~" + pod});
    }

private:
    void map(data::Profile& profile, const Process& process) {
        auto& builder = story_.builder();
        profile.mappings = {builder.intern(data::Mapping{.file = builder.intern(process.binary)})};
        if (process.vdso != 0)
            profile.mappings.push_back(builder.intern(
                data::Mapping{.memoryStart = process.vdso, .file = builder.intern("[vdso]")}));
    }

    Story story_;
    std::uint64_t spans_ = 0;
};

TEST(ResourceAdoption, AHeapProfileTakesThatOfTheCpuProfileAndSaysSo) {
    const auto files = GoFiles().cpu("a", 0, {}).heap(7, 25, {});
    EXPECT_EQ(files.heapOf("a"), 7);
    EXPECT_THAT(caveatsOf(*files.data(), {"--type", "inuse_space", "--where", "pod=a"}),
                testing::ElementsAre(testing::HasSubstr("is inferred")));
    EXPECT_THAT(caveatsOf(*files.data()), testing::IsEmpty());
}

TEST(ResourceAdoption, NothingIsAdoptedWhereItWouldBeAGuess) {
    const std::pair<std::string_view, GoFiles> cases[] = {
        {"another binary", GoFiles().cpu("a", 0, {"other"}).heap(7, 5, {})},
        {"no binary", GoFiles().cpu("a", 0, {""}).heap(7, 5, {""})},
        {"an hour later", GoFiles().cpu("a", 0, {}).heap(7, 3600, {})},
        {"another process", GoFiles().cpu("a", 0, {.vdso = 1}).heap(7, 5, {.vdso = 2})},
        {"two pods at once", GoFiles().cpu("a", 0, {}).cpu("b", 0, {}).heap(7, 5, {})},
        {"between two pods", GoFiles().cpu("a", 0, {}).cpu("b", 20, {}).heap(7, 15, {})},
        {"an unknown process at once", GoFiles().cpu("a", 0, {}).cpu("", 0, {}).heap(7, 5, {})},
    };
    for (const auto& [name, files] : cases)
        EXPECT_EQ(files.heapOf(".+"), 0) << name;
}

TEST(ResourceAdoption, AnIdleStretchOfTheSameProcessIsNoObstacle) {
    EXPECT_EQ(GoFiles().cpu("a", 0, {}).cpu("", 10, {}).heap(7, 15, {}).heapOf("a"), 7);
}

TEST(ResourceAdoption, PodsOfOneBinaryAreToldApartByAddressOrByTime) {
    GoFiles together;
    together.cpu("a", 0, {.vdso = 1}).cpu("b", 0, {.vdso = 2});
    together.heap(1, 2, {.vdso = 1}).heap(2, 4, {.vdso = 1}).heap(40, 6, {.vdso = 2});
    GoFiles inTurn;
    inTurn.cpu("a", 0, {}).cpu("b", 10, {}).heap(1, 2, {}).heap(2, 4, {}).heap(40, 16, {});
    for (const auto* files : {&together, &inTurn}) {
        EXPECT_EQ(files->heapOf("a"), 2);
        EXPECT_EQ(files->heapOf("b"), 40);
        EXPECT_EQ(totalOf(*files->data(), {"--type", "inuse_space"}), 42);
    }
}

TEST(ResourceAdoption, ReadingsOfWhichOnlySomeAdoptAreNotAddedUp) {
    const auto files = GoFiles().cpu("a", 0, {}).heap(7, 5, {}).heap(9, 3600, {});
    EXPECT_EQ(totalOf(*files.data(), {"--type", "inuse_space"}), 9);
    EXPECT_EQ(files.heapOf("a"), 7);
}

} // namespace
} // namespace spanfire::test
