cmake_minimum_required(VERSION 3.22)
project(matrixMul LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

# Launches are timed in a CUDA graph, which cannot capture the usual default stream.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread>)
# The host's half of these .cu files only launches, and the flag does not reach the kernels.
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

shakedown_add_sample(matrixMul
    LOGIC cost.cpp features.cpp options.cpp peer.cpp plan.cpp report.cpp tiling.cpp verify.cpp)
shakedown_compile_quickly(matrixMul_logic verify.cpp)
shakedown_add_kernels(matrixMul ladder_fp32.cu tiles_fp32.cu tiles_mma.cu tiles_mma_small.cu tiles_thin.cu
    HOPPER ladder_tensor.cu tiles_swapped.cu tiles_wgmma_large.cu tiles_wgmma_medium.cu tiles_wgmma_small.cu)

# In a library of their own, these compile beside the kernels, and not after them.
add_library(matrixMul_main OBJECT input.cu ladder_homework.cu main.cpp bench.cpp measure.cpp)
target_link_libraries(matrixMul_main PRIVATE matrixMul_logic)
target_link_libraries(matrixMul PRIVATE matrixMul_main)

option(SHAKEDOWN_CUBLAS "Use cuBLAS as matrixMul's reference and peer, if the toolkit has it" ON)
if(SHAKEDOWN_CUBLAS AND TARGET CUDA::cublas)
    target_sources(matrixMul_main PRIVATE peer_cublas.cpp)
    # cuBLAS is loaded at run time, so only its headers and the run path that leads to it are taken.
    target_include_directories(matrixMul_main SYSTEM BEFORE PRIVATE
        $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_options(matrixMul PRIVATE $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_LINK_OPTIONS>)
    target_link_libraries(matrixMul PRIVATE ${CMAKE_DL_LIBS})
else()
    target_sources(matrixMul_main PRIVATE peer_none.cpp)
endif()
shakedown_compile_quickly(matrixMul_main bench.cpp)
