#include "model/answers/source_folder.h"

#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;

TEST(SourceFolder, FindsTheFileWhosePathEndsMostAlike) {
    const TempDir folder;
    fs::create_directories(folder / "src/main/shop");
    fs::create_directories(folder / "other");
    folder.write("src/main/shop/Promo.java", "\xEF\xBB\xBFone\r\ntwo");
    folder.write("other/Promo.java", "wrong");
    for (const auto* recorded :
         {"/build/src/main/shop/Promo.java", "shop/Promo.java", "C:\\x\\shop\\Promo.java"})
        EXPECT_THAT(must(answers::readSource(folder.path(), recorded)).lines,
                    testing::ElementsAre("one", "two"))
            << recorded;
    EXPECT_FALSE(must(answers::readSource(folder.path(), "shop/Promo.java")).ambiguous);
    EXPECT_TRUE(must(answers::readSource(folder.path(), "Promo.java")).ambiguous);
}

TEST(SourceFolder, ALibrarysFileIsNotTakenForItsNamesakeInTheProgram) {
    const TempDir folder;
    fs::create_directories(folder / "lib");
    fs::create_directories(folder / "node_modules/qs/lib");
    for (const auto* file : {"server.go", "lib/utils.js", "node_modules/qs/lib/utils.js"})
        folder.write(file, "text");
    const auto pathOf = [&](std::string_view name, std::string_view recorded) {
        const auto source = answers::readSourceOf({.name = name}, recorded, folder.path());
        return source ? source->path.string() : "none";
    };
    EXPECT_EQ(pathOf("main.serve", "/build/shop/server.go"), "server.go");
    EXPECT_EQ(pathOf("net/http.(*conn).serve", "/usr/local/go/src/net/http/server.go"), "none");
    EXPECT_EQ(pathOf("merge", "/app/node_modules/express/lib/utils.js"), "none");
    EXPECT_EQ(pathOf("merge", "/app/node_modules/qs/lib/utils.js"), "node_modules/qs/lib/utils.js");
}

TEST(SourceFolder, OfSeveralReleasesOfAFileOneThatHasTheFunctionIsTaken) {
    const TempDir folder;
    fs::create_directories(folder / "v1");
    fs::create_directories(folder / "v2");
    folder.write("v1/cart.cpp", "void Cart::clear() {}");
    folder.write("v2/cart.cpp", "void Cart::add(int) {}");
    const auto source =
        must(answers::readSourceOf({.name = "Cart::add(int)"}, "/b/cart.cpp", folder.path()));
    EXPECT_EQ(source.path, "v2/cart.cpp");
    EXPECT_TRUE(source.ambiguous);
}

TEST(SourceFolder, NothingOutsideItIsRead) {
    const TempDir top;
    fs::create_directories(top / "source");
    fs::create_directories(top / "source-private");
    const auto outside = top.write("source-private/notes.txt", "private");
    fs::create_symlink(outside, top / "source/link.txt");
    fs::create_directory_symlink(top / "source-private", top / "source/door");
    for (const auto& recorded :
         std::vector<std::string>{outside, "../source-private/notes.txt", "link.txt",
                                  "door/notes.txt", "door/../source-private/notes.txt", "..", ""})
        EXPECT_THAT(errorOf(answers::readSource(top / "source", recorded)),
                    testing::HasSubstr("is not in"))
            << recorded;
}

TEST(SourceFolder, ReadsUtf16) {
    const TempDir folder;
    folder.write("a.cs", std::string_view("\xFF\xFEx\0\r\0\n\0\xE9\0", 10));
    EXPECT_THAT(must(answers::readSource(folder.path(), "a.cs")).lines,
                testing::ElementsAre("x", "é"));
}

} // namespace
} // namespace spanfire::test
