// Questions about the facts that several rules, and the report, ask.
#pragma once

#include "common/text.hpp"
#include "rules.hpp"

namespace cuda_doctor {

using shakedown::contains;
using shakedown::format;

// "1 GPU", "2 GPUs".
std::string counted(std::uint64_t count, const std::string& noun);

std::optional<std::string> variable(const Facts& facts, const std::string& name);

// "NAME='value'", or "NAME is not set".
std::string variable_text(const Facts& facts, const std::string& name);

// What shows that this is a container; empty if nothing does.
std::string container_sign(const Facts& facts);
bool in_container(const Facts& facts);
bool in_batch_job(const Facts& facts);

bool cuda_failed(const Facts& facts);
cudaError_t start_status(const Facts& facts);

// Whether the files may hold the reason why there is no usable GPU.
bool in_doubt(const Facts& facts);

// WSL and Jetson have neither GPUs on the PCI bus nor the usual module and nodes.
bool has_ordinary_driver(const Facts& facts);

bool is_stub(const Facts& facts);
bool libcuda_missing(const Facts& facts);

// The names of the /dev/nvidia<N> that exist.
std::vector<std::string> gpu_nodes(const Facts& facts);

// Why a low figure may be no fault of the GPU's; empty if it has the GPU to itself.
std::string sharing_reason(const Facts& facts, const Readings& readings);

// The link during a copy. Nothing if it is unknown, or if the copies were faster than it could carry:
// virtual machines invent values, and a Grace GPU does not copy over its PCIe link at all.
std::optional<shakedown::PcieLink> believable_link(const Readings& readings);

// "thermal slowdown, power cap"; empty if nothing holds the clocks down.
std::string clock_limit_text(const LoadSample& sample);

// "CUDA error 46 (cudaErrorDevicesUnavailable) from cudaSetDevice(...) at device.cpp:70."
std::string failure_text(const CudaFailure& failure);

std::string process_text(const NvmlGpu& gpu);

}  // namespace cuda_doctor
