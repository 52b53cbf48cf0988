#include "measure.hpp"

#include "common/device.hpp"
#include "copies.hpp"

namespace bandwidth_test {

using namespace shakedown;

namespace {

std::vector<Route> make_routes(const Plan& plan, Direction direction, const Gpu& gpu) {
    const Side device = {gpu};
    const Side host = {gpu, plan.host_memory};
    const bool both = direction == Direction::both_ways;
    std::vector<Route> routes;
    if (direction == Direction::to_gpu || both) routes.push_back(make_route(host, device, plan.sizes));
    if (direction == Direction::from_gpu || both) routes.push_back(make_route(device, host, plan.sizes));
    if (direction == Direction::within_gpu) routes.push_back(make_route(device, device, plan.sizes));
    return routes;
}

PeerResult measure_pair(const Plan& plan, const Gpu& from, const Gpu& to) {
    int direct = 0;
    CUDA_CHECK(cudaDeviceCanAccessPeer(&direct, from.index, to.index));
    use_gpu(from);
    // Until access is enabled, even GPUs that could reach each other copy through host memory.
    if (direct != 0) CUDA_CHECK(cudaDeviceEnablePeerAccess(to.index, 0));

    // The time of the smallest copy is all latency.
    const std::vector<std::uint64_t> sizes = {1, plan.sizes.back()};
    std::vector<Route> routes;
    routes.push_back(make_route({from}, {to}, sizes));
    const std::vector<double> seconds = time_copies(routes, sizes, plan.cpu_timing);

    // Without an NVSwitch a GPU can have only eight peers at a time.
    use_gpu(from);
    if (direct != 0) CUDA_CHECK(cudaDeviceDisablePeerAccess(to.index));
    return {from.index, to.index, direct != 0, static_cast<double>(sizes[1]) / seconds[1], seconds[0]};
}

}  // namespace

void measure_direction(const Plan& plan, Direction direction, GpuResult& result) {
    const NearGpu near_gpu(pci_folder(result.gpu));
    std::vector<Route> routes = make_routes(plan, direction, result.gpu);
    const std::vector<double> seconds = time_copies(routes, plan.sizes, plan.cpu_timing);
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
