cmake_minimum_required(VERSION 3.22)
project(cudaDoctor LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

shakedown_add_sample(cudaDoctor
    LOGIC options.cpp report.cpp watchdog.cpp health/reference.cpp
          facts/parse.cpp facts/system.cpp facts/toolchain.cpp
          rules/cards.cpp rules/device_nodes.cpp rules/diagnose.cpp rules/gpu_failure.cpp rules/kernel_module.cpp
          rules/libcuda.cpp rules/link.cpp rules/platform.cpp rules/questions.cpp rules/services.cpp
          rules/speed.cpp rules/toolkits.cpp rules/visibility.cpp rules/wrong_data.cpp
    PROGRAM main.cpp examination.cpp facts/driver.cpp facts/nvml.cpp
            health/burn.cpp health/peers.cpp health/single_gpu.cpp health/workload.cu)
