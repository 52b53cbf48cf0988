cmake_minimum_required(VERSION 3.22)
project(cuda-shakedown LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/common/cmake")
include(Shakedown)

file(GLOB SHAKEDOWN_SAMPLES CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "[0-9]_*/*/CMakeLists.txt")
list(TRANSFORM SHAKEDOWN_SAMPLES REPLACE "/CMakeLists.txt$" "")
foreach(sample IN LISTS SHAKEDOWN_SAMPLES)
    add_subdirectory(${sample})
endforeach()

enable_testing()
add_subdirectory(ctest)
add_subdirectory(packaging)
