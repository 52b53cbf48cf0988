// Asking the CUDA runtime which GPUs there are.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <vector>

#include "common/gpu_choice.hpp"
#include "common/report.hpp"

namespace shakedown {

// At least 1; otherwise it throws a CudaError that says there is no usable GPU.
int count_gpus();

int device_attribute(cudaDeviceAttr attribute, int device);
Gpu query_gpu(int device);
std::vector<Gpu> query_gpus();

// The GPUs that --device asks for, added to the report. Being listed does not yet prove that one works.
std::vector<Gpu> choose_gpus(const GpuChoice& choice, Report& report);

// Makes the GPU current for this thread, and creates its context.
void use_gpu(const Gpu& gpu);

// Runs `check` on each GPU in turn, and passes only if it returned true on all.
Outcome check_each_gpu(const std::vector<Gpu>& gpus, const std::function<bool(const Gpu&)>& check);

}  // namespace shakedown
