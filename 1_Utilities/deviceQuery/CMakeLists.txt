cmake_minimum_required(VERSION 3.22)
project(deviceQuery LANGUAGES CXX)

# common/ is beside this folder when it has been copied out, and one level higher in the tree.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../common/cmake" "${PROJECT_SOURCE_DIR}/../../common/cmake")
include(Shakedown)

shakedown_add_sample(deviceQuery
    LOGIC report.cpp verify.cpp
    PROGRAM main.cu measure.cpp)
shakedown_compile_quickly(deviceQuery_logic)
