// What is known about the install, as plain data. The readers fill it, and the rules judge it.
// An empty string or optional means "could not be read", which is not the same as "absent".
#pragma once

#include <driver_types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/build.hpp"
#include "common/gpu.hpp"

namespace cuda_doctor {

struct BusGpu {
    std::string address;
    unsigned device_id = 0;
    std::string driver;              // empty if none is bound
    bool unassigned_memory = false;  // the firmware gave one of its memory regions no address
};

struct Bus {
    bool listed = false;  // the folder exists, and every device in it could be identified
    int devices = 0;
    int nvswitches = 0;
    std::vector<BusGpu> gpus;
};

enum class Flavour : std::uint8_t { unknown, open, proprietary };

struct ModuleVersion {
    std::string number;  // "580.178.04"
    Flavour flavour = Flavour::unknown;
};

// From /proc/driver/nvidia/gpus/<address>/information.
struct DriverGpu {
    std::string address;
    std::string uuid;
    std::optional<std::uint64_t> minor;  // its node is /dev/nvidia<minor>
    bool excluded = false;
};

struct Kernel {
    std::string release;
    std::set<std::string> modules;  // empty if /proc/modules could not be read
    bool nvidia_loaded = false;
    ModuleVersion nvidia;
    std::vector<DriverGpu> gpus;
    std::optional<bool> nvidia_on_disk;  // for the running kernel
    std::string other_release_with_nvidia;
    bool signed_modules_only = false;
    std::optional<std::uint64_t> uvm_major;
    bool uvm_uses_hmm = false;
    bool randomises_addresses = true;
    std::uint64_t suspends = 0;
    bool iommu_translates = false;  // for some GPU
};

struct DeviceNode {
    int open_errno = 0;                  // from opening it to read and write
    std::string ownership;               // "mode 0660, owner 0, group 44"
    std::string group;                   // by name where it has one
    std::optional<std::uint64_t> major;  // none for a plain file in a snapshot
};

// Everything that comes from files, and so from under --sysroot.
struct System {
    bool snapshot = false;
    Bus bus;
    Kernel kernel;

    bool dev_exists = false;
    bool dev_listed = false;
    std::map<std::string, DeviceNode> nodes;  // /dev/nvidia* and /dev/dxg, by name
    std::optional<bool> modprobe_is_setuid;   // none if nvidia-modprobe is not installed
    bool no_new_privileges = false;

    std::string container_marker;
    bool wsl = false;
    bool wsl_has_libcuda = false;
    bool tegra = false;

    bool processes_listed = false;
    bool fabric_manager_running = false;
    bool mps_folder = false;
    std::string cgroup;
    std::optional<std::uint64_t> address_space_limit;
    bool address_sanitizer = false;
};

struct Library {
    std::string found_as;  // where the loader found it
    std::string path;      // with links resolved; empty if it did not load
    std::string error;
};

// NVML's return codes that mean something to a rule.
enum NvmlStatus : std::uint8_t {
    nvml_success = 0,
    nvml_insufficient_power = 8,
    nvml_library_not_found = 12,
    nvml_gpu_is_lost = 15,
    nvml_version_mismatch = 18,
};

// What a card does not support stays empty.
struct NvmlGpu {
    int status = nvml_success;  // of opening it
    std::string address;
    std::string uuid;
    std::optional<int> mig_instances;  // none unless MIG is on
    bool fabric_incomplete = false;
    bool passed_through = false;  // whole, to a virtual machine
    bool vgpu = false;
    bool unlicensed = false;
    bool display_active = false;
    std::vector<unsigned> processes;
    unsigned busy_percent = 0;
    std::optional<std::uint64_t> free_bytes;
    std::optional<std::uint64_t> ecc_uncorrected;  // both since the driver was loaded
    std::optional<std::uint64_t> ecc_corrected;
    std::optional<unsigned> remapped_rows;
    bool repair_pending = false;
    bool repair_failed = false;
    std::optional<unsigned> pcie_replays;
};

struct NvmlFacts {
    int status = nvml_library_not_found;
    std::vector<NvmlGpu> gpus;
    bool confidential = false;
    bool confidential_ready = true;
};

struct CudaFailure {
    cudaError_t status = cudaSuccess;
    std::string call;
};

struct CudaStart {
    std::optional<CudaFailure> failure;
    int driver_version = 0;
    std::vector<shakedown::Gpu> gpus;
    bool counted_before_failing = false;  // then the install is sound, and a GPU is not
};

struct Toolkit {
    std::string path;  // of its nvcc, or of its runtime library
    int version = 0;   // in CUDA's form: 12090 is 12.9
};

struct Toolchain {
    std::vector<Toolkit> on_path;    // the first is the one that `nvcc` runs
    std::vector<Toolkit> installed;  // in the usual places, /usr/local/cuda first
    std::optional<Toolkit> home;     // named by CUDA_HOME or CUDA_PATH
    std::optional<Toolkit> runtime;  // the first on LD_LIBRARY_PATH
    // These four describe the nvcc that is first on the PATH.
    std::vector<int> sms;
    int newest_gcc = 0;
    bool cospi_clashes = false;
    bool rsqrt_clashes = false;
    int gcc = 0;
    int glibc_minor = 0;
};

struct Facts {
    System system;
    std::map<std::string, std::string> environment;
    Library libcuda;
    NvmlFacts nvml;
    CudaStart cuda;
    Toolchain toolchain;
    shakedown::Build build;
};

}  // namespace cuda_doctor
