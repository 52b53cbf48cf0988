#include "measure.hpp"

#include "common/device.hpp"
#include "common/memory_limits.hpp"
#include "copies.hpp"

namespace bandwidth_test {

using namespace shakedown;

namespace {

std::vector<Route> make_routes(Direction direction, const Side& host, const std::vector<Batch>& batches) {
    const Side device = {host.gpu};
    const bool both = direction == Direction::both_ways;
    std::vector<Route> routes;
    if (direction == Direction::to_gpu || both) routes.push_back(make_route(host, device, batches));
    if (direction == Direction::from_gpu || both) routes.push_back(make_route(device, host, batches));
    if (direction == Direction::within_gpu) routes.push_back(make_route(device, device, batches));
    return routes;
}

bool can_reach(const Gpu& from, const Gpu& to) {
    int possible = 0;
    CUDA_CHECK(cudaDeviceCanAccessPeer(&possible, from.index, to.index));
    return possible != 0;
}

void set_peer_access(const Gpu& one, const Gpu& other, bool enabled) {
    for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
        use_gpu(from);
        if (enabled) {
            CUDA_CHECK(cudaDeviceEnablePeerAccess(to.index, 0));
        } else {
            CUDA_CHECK(cudaDeviceDisablePeerAccess(to.index));
        }
    }
}

PeerResult measure_pair(const Plan& plan, const Gpu& from, const Gpu& to) {
    // Until access is enabled, even GPUs that could reach each other copy through host memory.
    const bool direct = can_reach(from, to) && can_reach(to, from);
    if (direct) set_peer_access(from, to, true);

    // The time of the smallest copy is all latency.
    const std::vector<Batch> batches = plan_batches({1, plan.sizes.back()});
    std::vector<Route> routes;
    routes.push_back(make_route({from}, {to}, batches));
    const std::vector<double> seconds = time_copies(routes, batches, plan.cpu_timing);

    // Without an NVSwitch a GPU can have only eight peers at a time.
    if (direct) set_peer_access(from, to, false);
    return {from.index, to.index, direct, static_cast<double>(plan.sizes.back()) / seconds[1], seconds[0]};
}

}  // namespace

void measure_direction(const Plan& plan, Direction direction, GpuResult& result) {
    const NearGpu near_gpu(pci_folder(result.gpu));
    use_gpu(result.gpu);
    // Within the GPU even a gigabyte takes under a millisecond, too little to time well by itself.
    const std::uint64_t spare =
        direction == Direction::within_gpu ? device_memory(result.gpu).free_bytes / 4 : 0;
    const std::vector<Batch> batches = plan_batches(plan.sizes, spare);
    std::vector<Route> routes = make_routes(direction, {result.gpu, plan.host_memory}, batches);
    const std::vector<double> seconds = time_copies(routes, batches, plan.cpu_timing);
    for (std::size_t i = 0; i < seconds.size(); ++i)
        result.figures.push_back({direction, plan.sizes[i], seconds[i]});

    if (direction == Direction::within_gpu) return;
    result.link = current_link(pci_folder(result.gpu));  // read now, before the link goes idle and slows down
    result.placement = near_gpu.placement();
}

std::vector<PeerResult> measure_peers(const Plan& plan, const std::vector<Gpu>& gpus, Report& report) {
    std::vector<PeerResult> results;
    for (const Gpu& from : gpus) {
        for (const Gpu& to : gpus) {
            if (from.index == to.index) continue;
            report.working_on("copying from " + label(from) + " to " + label(to));
            results.push_back(measure_pair(plan, from, to));
        }
    }
    return results;
}

}  // namespace bandwidth_test
