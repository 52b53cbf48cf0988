// --burn: the arithmetic and memory tests, over and over, on all GPUs at once.
#include <chrono>

#include "common/device.hpp"
#include "tests.hpp"
#include "workload.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

constexpr double arithmetic_seconds_per_round = 0.2;

struct Burner {
    Readings* readings = nullptr;
    std::optional<ArithmeticLoad> arithmetic = {};
    std::optional<MemoryLoad> memory = {};
};

// A moment of throttling counts, and so does the highest temperature.
void keep_worst(LoadSample& worst, const LoadSample& now) {
    if (now.clock_limits) worst.clock_limits = worst.clock_limits.value_or(0) | *now.clock_limits;
    if (now.clock_mhz) worst.clock_mhz = std::min(worst.clock_mhz.value_or(*now.clock_mhz), *now.clock_mhz);
    worst.celsius = std::max(worst.celsius, now.celsius);
}

}  // namespace

void burn(std::vector<Readings>& gpus, const Options& options, const Nvml& nvml, const Step& step,
          const std::function<void(double seconds)>& show_progress) {
    std::vector<Burner> burners;
    for (Readings& readings : gpus) {
        if (readings.sound()) burners.push_back({&readings});
    }
    const auto is_sound = [](const Burner& burner) { return burner.readings->sound(); };
    const auto on_each_gpu = [&](const std::function<void(Burner&, Readings&)>& work) {
        for (Burner& burner : burners) {
            if (!is_sound(burner)) continue;
            Readings& readings = *burner.readings;
            step("burning in " + label(readings.gpu), [&] {
                attempt(readings.failure, [&] {
                    use_gpu(readings.gpu);
                    work(burner, readings);
                });
            });
        }
    };
    on_each_gpu([](Burner& burner, Readings& readings) {
        burner.arithmetic.emplace(readings.gpu);
        burner.memory.emplace(readings.gpu, readings.tested_bytes);
    });

    const auto start = std::chrono::steady_clock::now();
    double seconds = 0;
    for (std::uint64_t pass = 0; seconds < static_cast<double>(options.burn_seconds) &&
                                 std::any_of(burners.begin(), burners.end(), is_sound);
         ++pass) {
        // Every GPU gets its round before any is waited for.
        on_each_gpu([&](Burner& burner, Readings&) {
            burner.memory->enqueue_write(pass);
            burner.arithmetic->enqueue_for(
                arithmetic_seconds_per_round);  // the pattern must survive the heat
            burner.memory->enqueue_check(pass);
        });
        on_each_gpu([&](Burner&, Readings& readings) {
            keep_worst(readings.computing, nvml.sample(readings.gpu.pci_address));
        });
        on_each_gpu([&](Burner& burner, Readings& readings) {
            burner.arithmetic->collect(readings.arithmetic);
            burner.memory->collect(readings.memory);
            seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            readings.burn_seconds = seconds;
        });
        show_progress(seconds);
    }
    step("ending the burn-in", [&] {
        for (const Burner& burner : burners)
            burner.readings->after = nvml.gpu(burner.readings->gpu.pci_address);
        burners.clear();
    });
}

}  // namespace cuda_doctor
