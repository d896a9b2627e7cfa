#include "model/query/samples/code_origin.h"

#include <gmock/gmock.h>

namespace spanfire::query {
namespace {

TEST(CodeOrigin, RuntimesAndDependenciesAreLibraryCode) {
    const CodePlace places[] = {
        {"runtime.suspendG", "/usr/local/go/src/runtime/preempt.go"},
        {"encoding/json.(*decodeState).object"},
        {"slices.pdqsortOrdered[go.shape.int]"},
        {"testing.(*B).run1.func1"},
        {"github.com/lib/pq.(*conn).query", "github.com/lib/pq@v1.10.9/conn.go"},
        {"java.util.HashMap.get"},
        {"org/apache/catalina/core/StandardWrapperValve.invoke"},
        {"Cart$$Lambda$41/0x00007f10a4001200.apply"},
        {"handle", "/srv/shop/node_modules/express/lib/router/layer.js"},
        {"node:async_hooks:run:338"},
        {"(garbage collector)"},
        {"wsgi_app (flask/app.py:1511)"},
        {"loads", "/usr/lib/python3.11/json/__init__.py"},
        {"run", "threading.py"},
        {"__call__", "/home/a/.local/share/spanfire/runtimes/python/packages/wrapt/wrappers.py"},
        {"std::vector<int>::push_back"},
        {"<alloc::vec::Vec<T> as core::clone::Clone>::clone"},
        {"inflate", "", "/usr/lib/x86_64-linux-gnu/libz.so.1"},
        {"malloc"},
        {"tcp_sendmsg_[k]"},
        {"System.Linq.Enumerable.ToList"},
        {"System!Buffer.Memmove"},
        {"semaphore_wait_trap", "", "libsystem_kernel.dylib"},
        {"libjvm.so.G1BarrierSet::invalidate"},
        {".itable stub"},
        {"pcre|preg_match"},
    };
    for (const auto& place : places)
        EXPECT_TRUE(isLibraryCode(place)) << place.name;
}

TEST(CodeOrigin, AProgramsFunctionsAreItsOwnEvenWithALibrarysWords) {
    const CodePlace places[] = {
        {"main.dedupe", "/src/shop/main.go", "/src/shop/shop"},
        {"shop/internal/json.Encode", "shop/internal/json/encode.go"},
        {"io.shop.Cart.add"},
        {"io/shop/Cart.add"},
        {"net.shop.cart.Cart.add"},
        {"./app.js:price:3"},
        {"free", "/srv/shop/pool.js", "/usr/bin/node"},
        {"__init__", "shop/cart.py"},
        {"price (shop/queue.py:12)"},
        {"shop::Cart::add", "cart.cpp", "/opt/shop/bin/shop"},
        {"freeze"},
        {"Shop.Web!CartController.Add"},
        {"shop::operator|"},
    };
    for (const auto& place : places)
        EXPECT_FALSE(isLibraryCode(place)) << place.name;
}

} // namespace
} // namespace spanfire::query
