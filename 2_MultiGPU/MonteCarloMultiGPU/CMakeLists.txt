cmake_minimum_required(VERSION 3.22)
project(MonteCarloMultiGPU LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

shakedown_add_sample(MonteCarloMultiGPU
    LOGIC measure.cpp options.cpp plan.cpp report.cpp theory.cpp verify.cpp mpi/cluster.cpp mpi/launcher.cpp
    PROGRAM main.cpp local_gpus.cpp launch.cu)
shakedown_compile_quickly(MonteCarloMultiGPU_logic verify.cpp)
target_link_libraries(MonteCarloMultiGPU_logic PUBLIC ${CMAKE_DL_LIBS})
# kernels/path.cuh says why.
target_compile_options(MonteCarloMultiGPU PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math>)

# MPI is linked only by a module beside the program, which is loaded only under a launcher.
include(mpi/find.cmake)
if(MPI_CXX_FOUND)
    add_library(MonteCarloMultiGPU_mpi MODULE mpi/link.cpp)
    target_link_libraries(MonteCarloMultiGPU_mpi PRIVATE MPI::MPI_CXX)
    set_target_properties(MonteCarloMultiGPU_mpi PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin" INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(MonteCarloMultiGPU MonteCarloMultiGPU_mpi)
endif()
