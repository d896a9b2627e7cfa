// Stacks as bpftrace, DTrace, Go and Java's legacy pprof agents print them.
#include "support/loaded.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Bpftrace, TheKernelsStackGoesBelowTheProgramsInEitherOrderOfKeys) {
    const std::string kernel = "\n    vfs_read+5\n    entry_SYSCALL_64_after_hwframe+99\n";
    const std::string user = "\n    read+18\n    main+40\n";
    const std::string keys[] = {kernel + ", " + user, user + ", " + kernel};
    for (const auto& key : keys) {
        const auto loaded = load("Attaching 1 probe...\n^C\n\n@[, \n    0x55d0\n, idle]: 2\n@[" +
                                 key + ", shop]: 7\n");
        EXPECT_EQ(
            loaded.stacks("samples:count"),
            (Stacks{{"0x55d0", 2}, {"main;read;entry_SYSCALL_64_after_hwframe;vfs_read", 7}}));
        EXPECT_EQ(loaded.byAttribute("key"), (Stacks{{"idle", 2}, {"shop", 7}}));
    }
}

TEST(Bpftrace, EachMapIsATypeAndOneWithoutStacksIsReported) {
    const auto loaded =
        must(tryLoad("@bytes[]: 1\n@bytes[\n\t55d0 operator+(int, int)+12 (/bin/shop)\n]: 64\n"
                     "Lost 3 events\n@reads[shop]: 5\n"));
    EXPECT_EQ(loaded.stacks("bytes:count"), (Stacks{{"", 1}, {"operator+(int, int)", 64}}));
    EXPECT_THAT(loaded.warnings,
                ElementsAre("bpftrace said: Lost 3 events", HasSubstr("@reads has no stacks")));
}

TEST(Bpftrace, WhatWouldGiveWrongNumbersIsReported) {
    const std::string map = "@[\n    a+1\n]: 3\n@[\n    b+1\n]: 7\n";
    EXPECT_THAT(must(tryLoad(map + map)).warnings,
                ElementsAre(HasSubstr("printed more than once")));
    EXPECT_THAT(must(tryLoad(map + "@[\n    c+1\n")).warnings, ElementsAre(HasSubstr("cut short")));
    EXPECT_THAT(refusalOf("@[\n    a+1\n]: \n[1, 2)   3 |@@@|\n"),
                HasSubstr("line 3: expected one number"));
}

TEST(Dtrace, StacksFollowTheirKeysAndEndInTheirCount) {
    const auto loaded =
        load("dtrace: description 'profile-99 ' matched 2 probes\n"
             "CPU     ID                    FUNCTION:NAME\n  8  35077      :tick-60s\n\n"
             "  shop\n              unix`mutex_enter+0x10\n\n              libc.so.1`0x1f\n"
             "              Cart.price()\n              shop`main+0x2b\n                3\n\n"
             "              shop`main\n  cron        5\n");
    EXPECT_EQ(loaded.stacks(),
              (Stacks{{"main;Cart.price();libc.so.1`0x1f;mutex_enter", 3}, {"main", 5}}));
    EXPECT_EQ(loaded.byAttribute("key"), (Stacks{{"shop", 3}, {"cron", 5}}));
}

TEST(Dtrace, WhatWasLostIsReported) {
    const std::string stack = "\n  shop`main+0x2b\n  3\n";
    EXPECT_THAT(
        must(tryLoad("dtrace: 9 aggregation drops on CPU 0\n" + stack + "\n  shop`tax\n")).warnings,
        ElementsAre(HasSubstr("9 aggregation drops"), HasSubstr("the last stack has no value")));
    EXPECT_THAT(must(tryLoad(stack + "\n  cron  5\n")).warnings,
                ElementsAre("values without a stack were left out"));
}

constexpr std::string_view kGoPanic = R"(2026/09/21 10:00:00 listening on :80
panic: runtime error: index out of range [3] with length 3

goroutine 7 gp=0xc000 m=0 mp=0x5a [running]:
main.(*Cart).price(0xc0, {0x1, 0x2})
	/src/my shop/cart.go:12 +0x1d fp=0xc0 sp=0xb0 pc=0x45
main.tax[...](...)
	C:/src/tax.go:5
...3 frames elided...
created by main.main in goroutine 1
	/src/main.go:9 +0x25

goroutine 0 [idle]:
runtime.futex()
	/go/sys.s:5 +0x21

goroutine 1 [chan receive (nil chan), 5 minutes, locked to thread]:
main.main()
	/src/main.go:10 +0x30
exit status 2
restarting (attempt 1)
listening on localhost:80
)";

TEST(GoroutineDump, EachGoroutineCountsOnceWithItsState) {
    const auto loaded = load(kGoPanic);
    EXPECT_EQ(loaded.stacks("goroutine:count"),
              (Stacks{{"[truncated];main.tax[...];main.(*Cart).price", 1}, {"main.main", 1}}));
    const auto& attributes = loaded.profile().samples.attributes;
    EXPECT_EQ(loaded.describe(attributes[0]),
              "dump=1, goroutine.created_by=main.main, goroutine.id=7, goroutine.state=running");
    EXPECT_EQ(loaded.describe(attributes[1]),
              "dump=1, goroutine.id=1, goroutine.locked=true, "
              "goroutine.state=chan receive (nil chan), goroutine.wait_minutes=5");
}

TEST(GoroutineDump, ASecondDumpAndACutAreReported) {
    const auto twice = must(tryLoad(std::string(kGoPanic).append(kGoPanic)));
    EXPECT_EQ(twice.byAttribute("dump"), (Stacks{{"1", 2}, {"2", 2}}));
    EXPECT_THAT(twice.warnings, ElementsAre(HasSubstr("it holds 2 dumps")));
    EXPECT_THAT(must(tryLoad(kGoPanic.substr(0, kGoPanic.rfind('\t')))).warnings,
                ElementsAre(HasSubstr("cut short")));
}

constexpr std::string_view kJavaFrames =
    "\n 0x03 Cart.price (Cart.java:12)\n 0x04 start (/lib/libjvm.so)\n";

TEST(JavaLegacyPprof, HeapAndContentionAreScaled) {
    // One object of 512 KiB is sampled with the probability 1 - 1/e.
    const auto heap =
        load("--- heapz 1 ---\nformat = java\nresolution = bytes\n  524288 1 @ 0x03 0x04\n" +
             std::string(kJavaFrames));
    EXPECT_EQ(heap.stacks("inuse_space:bytes"), (Stacks{{"start;Cart.price", 829'411}}));
    const auto locks = load("--- contentionz 1 ---\nformat = java\nresolution = microseconds\n"
                            "sampling period = 100\n  14 2 @ 0x03\n" +
                            std::string(kJavaFrames));
    EXPECT_EQ(locks.totals(),
              (Stacks{{"contentions:count", 200}, {"delay:nanoseconds", 1'400'000}}));
}

TEST(JavaLegacyPprof, TheCpuProfileNamesItsFramesToo) {
    std::string words;
    for (const char word : {0, 3, 1, 100, 0, /**/ 5, 2, 3, 4, /**/ 0, 1, 0})
        words.append(1, word).append(7, '\0');
    EXPECT_EQ(load(words.append(kJavaFrames)).stacks("cpu:nanoseconds"),
              (Stacks{{"start;Cart.price", 500'000}}));
}

TEST(LegacyHeap, TheFramesOfASharedAllocatorAreDropped) {
    EXPECT_EQ(
        load("heap_v2/1\n@ 0x9001 0x9011 0x1001\n  t*: 1: 8 [0: 0]\nMAPPED_LIBRARIES:\n"
             "1000-2000 r-xp 0 00:00 1 /bin/shop\n9000-a000 r-xp 0 00:00 2 /lib/libjemalloc.so.2\n")
            .stacks(),
        (Stacks{{"0x1000", 1}}));
}

} // namespace
} // namespace spanfire::test
