// The check of the GPU's memory, and its rate.
#include "checks/table.hpp"
#include "common/timing.hpp"

namespace cuda_doctor {
namespace {

constexpr std::uint64_t quick_passes = 2;
constexpr std::uint64_t thorough_passes = 8;

// Copies the lower half of a block over its upper half, which until then holds other words.
double time_memory(MemoryLoad& load, CheckResult& result) {
    std::uint64_t* const lower = load.first_block().data();
    const std::uint64_t count = load.first_block().size() / 2;
    const std::uint64_t bytes = count * sizeof(std::uint64_t);
    load.enqueue_write(0);
    const auto copy = [&](std::uint64_t) {
        CUDA_CHECK(cudaMemcpyAsync(lower + count, lower, bytes, cudaMemcpyDeviceToDevice));
    };
    const double seconds = shakedown::time_jobs({copy}, nullptr, timing_rounds).front();
    load.enqueue_check_of_copy(lower + count, count, 0);
    load.collect(result);
    return 2.0 * static_cast<double>(bytes) / seconds;  // read, then written
}

}  // namespace

void check_memory(Rig& rig, CheckResult& result) {
    MemoryLoad& load = rig.memory();
    const std::uint64_t passes =
        rig.bench.request.thorough && !rig.burning() ? thorough_passes : quick_passes;
    const std::uint64_t first = rig.seed() / 4 * 2;  // an even pass, so that its complement follows
    for (std::uint64_t pass = first; pass < first + passes; ++pass) {
        // All is written before any is read, so the words come from memory and not from the cache.
        load.enqueue_write(pass);
        load.enqueue_check(pass);
        load.collect(result);
        if (!rig.burning()) rig.bench.step("testing the memory of");
    }
    if (!rig.burning()) rig.bench.readings.memory_bytes_per_second = time_memory(load, result);
}

}  // namespace cuda_doctor
