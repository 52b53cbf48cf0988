// What a program was compiled with, and so which GPUs it can run on.
#pragma once

#include <string>
#include <vector>

#include "common/outcome.hpp"

namespace shakedown {

struct Build {
    int toolkit_version = 0;                // of nvcc, in CUDA's form: 12090 is 12.9
    std::vector<std::string> machine_code;  // SMs as nvcc names them: "75", "90a"
    std::vector<std::string> ptx;           // the driver compiles these for the GPU at start-up
};

Build this_build();

bool has_machine_code_for(const Build& build, int sm);
bool has_code_for(const Build& build, int sm);

// "12.9" for 12090.
std::string cuda_version_text(int version);

// "CUDA 13.0, machine code for SM 75 90, PTX for SM 90".
std::string describe(const Build& build);

// Names the SM to build for, or the older toolkit that it takes.
Finding missing_code_finding(const Build& build, const std::string& gpu_label, int sm);

}  // namespace shakedown
