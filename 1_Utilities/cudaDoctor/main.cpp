// cudaDoctor: says why CUDA does not work here, or how well each GPU does.
#include "common/sample.hpp"
#include "examination.hpp"

int main(int argc, char** argv) {
    cuda_doctor::Options options;
    options.timeout_seconds =
        cuda_doctor::default_timeout_seconds(cuda_doctor::entries_of("/proc/driver/nvidia/gpus").size());
    const auto run = [&](shakedown::Report& report) {
        return cuda_doctor::Examination(options, report).run();
    };
    return shakedown::run_sample(
        {"cudaDoctor",
         "Checks the CUDA install and each GPU's health, and names the cause and the remedy of\n"
         "any fault. It needs no root and changes no setting.",
         cuda_doctor::option_flags(options), run},
        argc, argv);
}
