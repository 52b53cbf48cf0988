// Reading the machine's files. `root` is "/" or a snapshot, and any file may be missing.
#pragma once

#include <filesystem>

#include "common/pcie.hpp"
#include "facts.hpp"

namespace cuda_doctor {

// Call it after CUDA has tried to start, because CUDA creates missing device nodes and loads modules.
System read_system(const std::filesystem::path& root);

// One PCIe link: from a GPU or a switch, up to the port that it sits in.
struct Hop {
    std::string address;
    shakedown::PcieLink current;
    shakedown::PcieLink device_best;
    std::optional<shakedown::PcieLink> port_best;  // virtual machines often show no port
};

// Where a GPU sits in the machine.
struct Placement {
    std::vector<Hop> hops;  // from the GPU to the CPU
    std::string numa_node;
    std::string local_cpus;
    std::string allowed_cpus;
    std::string allowed_nodes;
};

Placement read_placement(const std::filesystem::path& root, const std::string& pci_address);

// Empty unless it is a regular file, since reading a pipe or a device could block.
std::string text_of(const std::filesystem::path& file);

// Sorted; empty if the folder cannot be listed.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// These never throw, not even where a folder on the way is closed to us.
bool is_present(const std::filesystem::path& path);
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace cuda_doctor
