# Sets up CUDA and the helper library, once, for the whole tree or for a sample that was copied out.
include_guard(GLOBAL)
include(Messages)

if(EXISTS "${CMAKE_BINARY_DIR}/CMakeLists.txt")
    shakedown_refuse("Building in a source folder would overwrite its Makefile. Use a folder of its own:"
                     "  cd \"${CMAKE_BINARY_DIR}\" && rm -r CMakeCache.txt CMakeFiles"
                     "  cmake -S \"${CMAKE_SOURCE_DIR}\" -B build")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 8)
    shakedown_refuse("${CMAKE_CXX_COMPILER} is g++ ${CMAKE_CXX_COMPILER_VERSION}, and this needs g++ 8 or later."
                     "Install a newer one or load its module, and add, for example: -DCMAKE_CXX_COMPILER=g++-11")
endif()

set(SHAKEDOWN_VERSION 1.1.0)
option(SHAKEDOWN_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The first three ask nvcc directly, because CMake reports every wrong choice as a broken compiler.
include(ChooseToolkit)
include(ChooseSms)
include(ChooseHostCompiler)
include(EnableCuda)
cmake_language(DEFER CALL shakedown_print_summary)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SHAKEDOWN_WERROR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# A library starts to compile without waiting for those that it links.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
# --threads compiles for machine code and for PTX at once, which shortens the wait for the largest files.
# On Arm, g++ would fuse a * b + c into one operation, and the host's references would round differently.
add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--threads=2;-Wno-deprecated-gpu-targets;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")

# Compiles the C++ files of each folder of `target` as one, so that the standard headers are read less often.
# A file with options of its own stays apart.
function(shakedown_compile_by_folder target)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "[.]cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
        string(MAKE_C_IDENTIFIER "${folder}" group)
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# For C++ code that runs once, which compiles in half the time by folder and with -Og. The sources named after `target`
# do real work, and keep -O3.
function(shakedown_compile_quickly target)
    shakedown_compile_by_folder(${target})
    if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
        set_property(SOURCE ${ARGN} PROPERTY COMPILE_OPTIONS -O3)
    endif()
endfunction()

# Adds .cu files that are slow to compile to `program`. Each gets a library of its own, since make would otherwise leave
# some for last. Those after HOPPER use instructions that need the target 90a, whose machine code runs on the same GPUs
# as that of 90. That costs build time, since their PTX is then compiled apart.
function(shakedown_add_kernels program)
    cmake_parse_arguments(PARSE_ARGV 1 kernels "" "" HOPPER)
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90-real$" "90a-real" OUTPUT_VARIABLE with_hopper)
    list(REMOVE_DUPLICATES with_hopper)
    foreach(source IN LISTS kernels_UNPARSED_ARGUMENTS kernels_HOPPER)
        cmake_path(GET source STEM name)
        add_library(${program}_${name} OBJECT ${source})
        target_link_libraries(${program}_${name} PRIVATE ${program}_logic)
        target_link_libraries(${program} PRIVATE ${program}_${name})
        if(source IN_LIST kernels_HOPPER)
            set_target_properties(${program}_${name} PROPERTIES CUDA_ARCHITECTURES "${with_hopper}")
            # g++ would remark on an ABI change of 2011 at every tensor map.
            target_compile_options(${program}_${name} PRIVATE -Xcompiler=-Wno-psabi)
        endif()
    endforeach()
endfunction()

add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/.." "${PROJECT_BINARY_DIR}/common")

# Builds bin/<name>. LOGIC sources make no CUDA calls, and form the library <name>_logic, which the
# unit tests link. PROGRAM sources are the rest. A sample of one file is shakedown_add_sample(name main.cu).
function(shakedown_add_sample name)
    cmake_parse_arguments(PARSE_ARGV 1 sample "" "" "LOGIC;PROGRAM")
    if(sample_LOGIC)
        add_library(${name}_logic STATIC ${sample_LOGIC})
        target_link_libraries(${name}_logic PUBLIC shakedown_common)
    else()
        add_library(${name}_logic INTERFACE)
        target_link_libraries(${name}_logic INTERFACE shakedown_common)
    endif()
    add_executable(${name} ${sample_UNPARSED_ARGUMENTS} ${sample_PROGRAM})
    target_link_libraries(${name} PRIVATE ${name}_logic)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
endfunction()
