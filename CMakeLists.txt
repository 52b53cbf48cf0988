cmake_minimum_required(VERSION 3.22)
project(cuda-shakedown LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/common/cmake")
include(Shakedown)

file(GLOB sample_lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/[0-9]_*/*/CMakeLists.txt")
foreach(sample_list IN LISTS sample_lists)
    cmake_path(GET sample_list PARENT_PATH sample_folder)
    add_subdirectory("${sample_folder}")
endforeach()

enable_testing()
add_subdirectory(ctest)
