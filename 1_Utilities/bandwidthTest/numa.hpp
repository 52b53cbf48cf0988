// On a machine with several CPU sockets, each GPU is wired to one of them, and a copy from another socket's
// memory takes a slower path. Linux gives a thread memory from the NUMA node that it runs on, so moving the
// thread before it allocates is all that it takes. No CUDA calls.
#pragma once

#include <sched.h>

#include <filesystem>
#include <optional>
#include <string_view>

namespace bandwidth_test {

// A list as Linux writes it, such as "0-15,32-47". What cannot be read adds no CPU.
cpu_set_t parse_cpu_list(std::string_view text);

struct Placement {
    std::optional<int> node;  // the GPU's; none if the machine names none
    bool on_node = false;     // false if the process may not run there, as in a batch job on another socket
    bool own_policy = false;  // the process was told where to take its memory, as by numactl --membind
};

// While it lives, the calling thread runs on the node of the PCI device whose folder is given.
class NearGpu {
public:
    explicit NearGpu(const std::filesystem::path& device_folder);
    ~NearGpu();
    NearGpu(const NearGpu&) = delete;
    NearGpu& operator=(const NearGpu&) = delete;

    [[nodiscard]] Placement placement() const { return placement_; }

private:
    cpu_set_t cpus_before_{};
    Placement placement_;
};

}  // namespace bandwidth_test
