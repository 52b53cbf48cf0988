# Makes the choices and prints the summary, without enabling a compiler. It takes a fraction of a second.
cmake_minimum_required(VERSION 3.22)
project(choices LANGUAGES NONE)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../../../../common/cmake")

set(CMAKE_CXX_COMPILER c++)
include(ChooseToolkit)
include(ChooseSms)
include(ChooseHostCompiler)
shakedown_choose_host_compiler(CMAKE_CUDA_HOST_COMPILER)
shakedown_print_summary()
