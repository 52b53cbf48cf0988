cmake_minimum_required(VERSION 3.22)
project(bandwidthTest LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

shakedown_add_sample(bandwidthTest
    LOGIC numa.cpp options.cpp plan.cpp report/summary.cpp report/tables.cpp verify.cpp
    PROGRAM main.cpp copies.cu endpoint.cu measure.cpp)
shakedown_compile_quickly(bandwidthTest_logic verify.cpp)
shakedown_compile_quickly(bandwidthTest)
