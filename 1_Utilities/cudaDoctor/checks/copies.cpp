// The check of copies between the GPU and the host, and their rates.
#include "checks/reference.hpp"
#include "checks/table.hpp"
#include "common/timing.hpp"
#include "observe/system.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

constexpr int most_tries = 3;

// Returns the seconds that each takes.
std::vector<double> time_link(const Bench& bench, const Job& download, const Job& upload) {
    Readings& readings = bench.readings;
    const std::vector<double> seconds = time_jobs({download, upload}, nullptr, timing_rounds);
    // An idle link saves power at generation 1, so it is read while copies are under way.
    for (int left = units::repeats_to_fill(sampling_seconds, seconds[1]); left > 0; --left) upload(0);
    readings.placement = read_placement(bench.root, readings.gpu.pci_address);
    readings.copying = bench.nvml.sample(readings.gpu.pci_address);
    return seconds;
}

// The pattern goes from the lower half of a block to the host, and from there to the upper half.
void send_there_and_back(Rig& rig, CheckResult& result) {
    MemoryLoad& load = rig.memory();
    const std::uint64_t bytes = std::min<std::uint64_t>(load.first_block().bytes() / 2, most_pinned_bytes);
    const std::uint64_t count = bytes / sizeof(std::uint64_t);
    std::uint64_t* const lower = load.first_block().data();
    std::uint64_t* const host = rig.pinned(count).data();
    std::fill_n(host, count, 0);

    const Job download = [&](std::uint64_t) {
        CUDA_CHECK(cudaMemcpyAsync(host, lower, bytes, cudaMemcpyDeviceToHost));
    };
    const Job upload = [&](std::uint64_t) {
        CUDA_CHECK(cudaMemcpyAsync(lower + count, host, bytes, cudaMemcpyHostToDevice));
    };
    const std::uint64_t pass = rig.turn + 1;
    load.enqueue_write(pass);
    download(0);
    upload(0);
    const auto seconds = rig.burning() ? std::vector<double>() : time_link(rig.bench, download, upload);
    load.enqueue_check_of_copy(lower + count, count, pass);
    load.collect(result);
    result.check.add(count, check_pattern_on_host(host, count, pass));
    if (seconds.empty()) return;

    const auto keep_best = [&](std::optional<double>& rate, double copy_seconds) {
        rate = std::max(rate.value_or(0), static_cast<double>(bytes) / copy_seconds);
    };
    keep_best(rig.bench.readings.download_bytes_per_second, seconds[0]);
    keep_best(rig.bench.readings.upload_bytes_per_second, seconds[1]);
}

// The host's other work slows copies for a moment, and a bad link slows them every time.
bool worth_another_try(const Readings& readings, const Request& request) {
    constexpr double usual_link_share = 0.65;
    std::optional<PcieLink> link = readings.copying.link;
    if (!link && !readings.placement.hops.empty()) link = readings.placement.hops.front().current;
    return readings.worst_copy_rate() < request.least_link_bytes_per_second ||
           (link && readings.best_copy_rate() < usual_link_share * bytes_per_second(*link));
}

}  // namespace

void check_copies(Rig& rig, CheckResult& result) {
    for (int tries = 0; tries < most_tries; ++tries) {
        send_there_and_back(rig, result);
        if (rig.burning() || !worth_another_try(rig.bench.readings, rig.bench.request)) return;
        rig.bench.step("testing the copies of");
    }
}

}  // namespace cuda_doctor
