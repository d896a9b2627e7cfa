#include "model/base/memory_budget.h"

#include <atomic>

namespace spanfire {
namespace {

std::atomic<std::size_t> budgetBytes = kDefaultMemoryBudget;

} // namespace

std::size_t memoryBudget() {
    return budgetBytes.load(std::memory_order_relaxed);
}

void setMemoryBudget(std::size_t bytes) {
    budgetBytes.store(bytes, std::memory_order_relaxed);
}

} // namespace spanfire
