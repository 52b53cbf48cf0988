#include "numa.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/text.hpp"

namespace bandwidth_test {

using namespace shakedown;

namespace {

// Under any other policy, where a thread runs does not decide where its memory is.
bool memory_follows_thread() {
    int policy = MPOL_DEFAULT;  // a container may refuse the call, and then refuses to set a policy too
    syscall(SYS_get_mempolicy, &policy, nullptr, 0UL, nullptr, 0UL);
    return policy == MPOL_DEFAULT || policy == MPOL_LOCAL;
}

}  // namespace

cpu_set_t parse_cpu_list(std::string_view text) {
    cpu_set_t cpus{};
    for (const std::string& range : split(text, ',')) {
        const std::vector<std::string> ends = split(range, '-');
        const auto first = parse_digits(ends.front());
        const auto last = parse_digits(ends.back());
        if (!first || !last) continue;
        for (std::uint64_t cpu = *first; cpu <= *last && cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &cpus);
    }
    return cpus;
}

NearGpu::NearGpu(const std::filesystem::path& device_folder) {
    // Linux writes -1 where it knows no node, as on most desktops and virtual machines.
    const auto node = parse_digits(trim(read_file(device_folder / "numa_node").value_or("")));
    if (!node) return;
    const cpu_set_t cpus = parse_cpu_list(read_file(device_folder / "local_cpulist").value_or(""));
    placement_.node = static_cast<int>(*node);
    placement_.own_policy = !memory_follows_thread();
    placement_.on_node = sched_getaffinity(0, sizeof cpus_before_, &cpus_before_) == 0 &&
                         sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

NearGpu::~NearGpu() {
    if (placement_.on_node) sched_setaffinity(0, sizeof cpus_before_, &cpus_before_);
}

}  // namespace bandwidth_test
