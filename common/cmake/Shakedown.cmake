# Sets up CUDA and the helper library, once, for the whole tree or for a sample that was copied out.
include_guard(GLOBAL)

set(SHAKEDOWN_VERSION 1.0.0)
set(SMS 90 CACHE STRING "GPU architectures to build for")
option(SHAKEDOWN_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(CUDA_PATH)
    set(CMAKE_CUDA_COMPILER "${CUDA_PATH}/bin/nvcc")
endif()

set(SHAKEDOWN_MACHINE_CODE ${SMS})
list(GET SMS -1 SHAKEDOWN_PTX)
list(TRANSFORM SMS APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
list(APPEND CMAKE_CUDA_ARCHITECTURES ${SHAKEDOWN_PTX}-virtual)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(Threads REQUIRED)
math(EXPR SHAKEDOWN_TOOLKIT_VERSION "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SHAKEDOWN_WERROR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra>")

add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/.." "${CMAKE_BINARY_DIR}/common")

# Builds bin/<name>. LOGIC sources make no CUDA calls, and form the library <name>_logic, which the
# unit tests link. PROGRAM sources are the rest.
function(shakedown_add_sample name)
    cmake_parse_arguments(PARSE_ARGV 1 sample "" "" "LOGIC;PROGRAM")
    add_library(${name}_logic STATIC ${sample_LOGIC})
    target_link_libraries(${name}_logic PUBLIC shakedown_common)
    add_executable(${name} ${sample_PROGRAM})
    target_link_libraries(${name} PRIVATE ${name}_logic)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
endfunction()
