// What a health check works with.
#pragma once

#include "checks/checks.hpp"
#include "checks/health_check.hpp"
#include "checks/memory_load.hpp"
#include "checks/stream_run.hpp"

namespace cuda_doctor {

// What the checks of one GPU share in one phase of the run. Each part is allocated when it is first asked
// for.
class Rig {
public:
    Rig(const Bench& of_gpu, std::uint64_t memory_bytes) : bench(of_gpu), memory_bytes_(memory_bytes) {}

    units::Workspace& workspace();
    MemoryLoad& memory();
    const shakedown::PinnedBuffer<std::uint64_t>& pinned(std::uint64_t count);

    // Under the load of a burn-in, a check times nothing.
    [[nodiscard]] bool burning() const { return keep_load != nullptr; }
    [[nodiscard]] std::uint64_t seed() const {
        return shakedown::random_bits(bench.readings.seed.value_or(0), turn);
    }

    const Bench& bench;
    std::uint64_t turn = 0;           // each pass through the table has its own, and so its own operands
    std::function<void()> keep_load;  // keeps the load of a burn-in from running out
    double stream_seconds = 0;        // that are left for this pass, outside a burn-in

private:
    std::uint64_t memory_bytes_;
    std::optional<units::Workspace> workspace_;
    std::optional<MemoryLoad> memory_;
    std::optional<shakedown::PinnedBuffer<std::uint64_t>> pinned_;
};

// Adds what it finds to the GPU's readings, or there says why it cannot run.
void run_check(const HealthCheck& check, Rig& rig);

// The rows that also measure a rate.
void check_arithmetic(Rig& rig, CheckResult& result);
void check_memory(Rig& rig, CheckResult& result);
void check_copies(Rig& rig, CheckResult& result);
constexpr std::uint64_t most_pinned_bytes = 64 << 20;

// The turns before this one are those of --thorough.
constexpr std::uint64_t first_turn_of_burn = 4;

// A load that outlasts the questions that NVML is asked during it, which take a few milliseconds.
constexpr double sampling_seconds = 0.025;

// Of each rate. More would hardly move the median, and would lengthen the run.
constexpr int timing_rounds = 9;

}  // namespace cuda_doctor
