// Running the health tests. They only measure: a failed CUDA call goes into the readings, for the rules.
#pragma once

#include <functional>

#include "../facts/driver.hpp"
#include "../options.hpp"
#include "common/cuda_error.hpp"

namespace cuda_doctor {

// Runs one piece of driver work under the deadline. The text says what it is, as in "testing GPU 0".
using Step = std::function<void(const std::string& activity, const std::function<void()>& work)>;

Readings test_gpu(const shakedown::Gpu& gpu, const Options& options, const Nvml& nvml, const Step& step);

// Loads every GPU that is still sound, all at once, as a real job would load the cooling and the power
// supply. `show_progress` gets the seconds so far, after each round. A GPU drops out at its first fault.
void burn(std::vector<Readings>& gpus, const Options& options, const Nvml& nvml, const Step& step,
          const std::function<void(double seconds)>& show_progress);

PeerReading test_peers(const shakedown::Gpu& from, const shakedown::Gpu& to);

// Does nothing once there is a failure, since most of them leave the GPU unusable to this process.
void attempt(std::optional<CudaFailure>& failure, const std::function<void()>& work);

}  // namespace cuda_doctor
