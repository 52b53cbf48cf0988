cmake_minimum_required(VERSION 3.22)
project(reduction LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

# Launches are timed in a CUDA graph, which cannot capture the usual default stream.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread>)
# The host's half of these .cu files only launches, and the flag does not reach the kernels.
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

shakedown_add_sample(reduction LOGIC options.cpp plan.cpp report.cpp verify.cpp)
shakedown_compile_quickly(reduction_logic verify.cpp)
shakedown_add_kernels(reduction peer.cu ladder.cu)

# In a library of their own, these compile beside the logic, and not after it.
add_library(reduction_main OBJECT input.cu ladder_homework.cu main.cpp measure.cpp)
shakedown_compile_quickly(reduction_main)
target_link_libraries(reduction_main PRIVATE reduction_logic)
target_link_libraries(reduction PRIVATE reduction_main)
