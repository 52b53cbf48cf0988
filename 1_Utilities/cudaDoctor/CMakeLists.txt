cmake_minimum_required(VERSION 3.22)
project(cudaDoctor LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

file(GLOB_RECURSE logic CONFIGURE_DEPENDS support/*.cpp record/*.cpp observe/*.cpp judge/*.cpp report/*.cpp)
list(FILTER logic EXCLUDE REGEX "/observe/driver.cpp$")
shakedown_add_sample(cudaDoctor
    LOGIC options.cpp recorder.cpp software_run.cpp supervisor.cpp checks/compare.cpp checks/reference.cpp ${logic})
target_include_directories(cudaDoctor_logic PUBLIC .)

# Logs can have gigabytes, and a GPU's results millions of words.
list(FILTER logic INCLUDE REGEX "/(observe/(kernel_log|log_[a-z]+)|support/strings).cpp$")
shakedown_compile_quickly(cudaDoctor_logic ${logic} checks/compare.cpp checks/reference.cpp)

shakedown_add_kernels(cudaDoctor checks/rows/arithmetic.cu checks/rows/first.cu checks/rows/mma.cu checks/rows/path.cu
    HOPPER checks/launches.cu checks/rows/copy.cu checks/rows/wgmma.cu)

# In libraries of their own, these compile beside the logic, and not after it.
file(GLOB checks CONFIGURE_DEPENDS checks/*.cpp)
list(FILTER checks EXCLUDE REGEX "/(compare|reference).cpp$")
add_library(cudaDoctor_checks OBJECT ${checks} checks/memory_load.cu)
add_library(cudaDoctor_main OBJECT main.cpp measure.cpp observe/driver.cpp)
shakedown_compile_by_folder(cudaDoctor_checks)
shakedown_compile_quickly(cudaDoctor_main)
foreach(part cudaDoctor_checks cudaDoctor_main)
    target_link_libraries(${part} PRIVATE cudaDoctor_logic)
    target_link_libraries(cudaDoctor PRIVATE ${part})
endforeach()
