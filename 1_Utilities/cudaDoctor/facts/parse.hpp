// Pure functions from the text of a file, or of a program's output, to facts. Any text is safe to pass:
// what cannot be understood gives an empty answer.
#pragma once

#include <string_view>

#include "facts.hpp"

namespace cuda_doctor {

// The pieces between runs of white space.
std::vector<std::string> words(std::string_view text);

// The text as one word of a shell command, quoted only if it has to be.
std::string shell_word(std::string_view text);

// The value in the first row of the form "key: value".
std::string field(std::string_view text, std::string_view key);

// "0x10de\n", as sysfs writes it.
std::optional<std::uint64_t> parse_hex(std::string_view text);

// Whether a name in /dev is that of one GPU, as "nvidia0" is.
bool is_gpu_node(std::string_view name);

// /proc/driver/nvidia/version, of either flavour of the module.
ModuleVersion parse_module_version(std::string_view text);

// "580.178.04" from ".../libcuda.so.580.178.04"; empty for "libcuda.so.1".
std::string library_version(std::string_view path);

// Numbers that compare as versions do: {580, 178, 4}. Empty unless the text is numbers between dots.
std::vector<std::uint64_t> version_numbers(std::string_view version);

// /proc/driver/nvidia/gpus/<address>/information.
DriverGpu parse_gpu_information(std::string_view text);

// The names in /proc/modules.
std::set<std::string> parse_modules(std::string_view text);

// Whether a modules.dep lists the GPU driver, under NVIDIA's name for it or a distribution's.
bool lists_nvidia_module(std::string_view modules_dep);

// The major number of a driver in /proc/devices.
std::optional<std::uint64_t> parse_device_major(std::string_view text, std::string_view name);

// The soft limit in /proc/self/limits; nothing if unlimited.
std::optional<std::uint64_t> parse_address_space_limit(std::string_view text);

// A PCI device's `resource` file.
bool has_unassigned_memory(std::string_view resource);

// Whether two lists such as "0-15,32-47" have a number in common; nothing if either is not such a list.
std::optional<bool> lists_overlap(std::string_view first, std::string_view second);

// 12090 from "12.9" or "12.9.86"; otherwise 0.
int parse_cuda_version(std::string_view version);

// The output of `nvcc --version` and of `nvcc --list-gpu-arch`.
int parse_nvcc_version(std::string_view output);
std::vector<int> parse_gpu_archs(std::string_view output);

// The newest gcc that the toolkit's crt/host_config.h accepts, or 0.
int parse_gcc_limit(std::string_view host_config);

// Whether crt/math_functions.h declares `double function(double x)` without the noexcept that glibc gives it.
bool declares_without_noexcept(std::string_view header, const std::string& function);

}  // namespace cuda_doctor
