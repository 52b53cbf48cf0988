# Builds every sample a second time, from the same sources, for the CPU: with cudaOnCpu's stand-in in place of the GPU
# and of CUDA, and with the address and undefined-behaviour sanitizers watching the host.
set(runner "${PROJECT_SOURCE_DIR}/1_Utilities/cudaOnCpu")

# A fixed load address, because the sanitizers of g++ 12 clash with the random ones of newer kernels.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(cpu_flags INTERFACE)
target_include_directories(cpu_flags INTERFACE "${runner}/include" "${PROJECT_SOURCE_DIR}")
target_include_directories(cpu_flags SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(cpu_flags INTERFACE ${sanitizers} -O0 -g1 -UNDEBUG -Wno-unknown-pragmas)
target_compile_definitions(cpu_flags INTERFACE _GLIBCXX_ASSERTIONS)
target_link_libraries(cpu_flags INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(cpu_flags INTERFACE ${sanitizers} -no-pie)

# The absolute paths of the sources of the targets named after `result`.
function(sources_of result)
    set(paths "")
    foreach(target IN LISTS ARGN)
        get_target_property(folder ${target} SOURCE_DIR)
        get_property(sources TARGET ${target} PROPERTY SOURCES)
        foreach(source IN LISTS sources)
            cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
            list(APPEND paths "${source}")
        endforeach()
    endforeach()
    set(${result} ${paths} PARENT_SCOPE)
endfunction()

sources_of(common_sources shakedown_common)
list(TRANSFORM common_sources REPLACE ".*/common/replay.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/replacements/common/replay.cpp")
add_library(cpu_common OBJECT ${common_sources})
shakedown_compile_by_folder(cpu_common)
target_link_libraries(cpu_common PUBLIC cpu_flags)
# The modelled build has no code for the modelled GTX 750, whatever SMs the real one has.
target_compile_definitions(cpu_common PRIVATE SHAKEDOWN_VERSION="${SHAKEDOWN_VERSION}"
    SHAKEDOWN_TOOLKIT_VERSION=12090 SHAKEDOWN_MACHINE_CODE="60 80 90" SHAKEDOWN_PTX="90")

file(GLOB stand_in_sources CONFIGURE_DEPENDS "${runner}/checks/*.cpp" "${runner}/profile/*.cpp" "${runner}/runtime/*.cpp"
    "${runner}/threads/*.cpp")
add_library(stand_in_cuda OBJECT ${stand_in_sources})
target_include_directories(stand_in_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(stand_in_cuda PRIVATE -O2 -U_FORTIFY_SOURCE)
set_target_properties(stand_in_cuda PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)  # as the script builds it

add_executable(cpu_rewrite "${runner}/rewrite/rewrite.cpp")
target_compile_options(cpu_rewrite PRIVATE -O1)

# As in the script cudaOnCpu, which says more.
set(hooks --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(hooks -mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write -gdwarf-4
        -fno-sanitize-thread-func-entry-exit -fno-sanitize-thread-atomics)
endif()
list(APPEND hooks -fno-sanitize=address -fsanitize=thread -O1 -w -fno-strict-aliasing
    -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset)

# Preprocesses and rewrites a .cu file for `target`, and sets `result` to the C++ file that comes of it.
function(rewrite_for_cpu result target source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE relative)
    set(file "${CMAKE_CURRENT_BINARY_DIR}/rewritten/${relative}.cpp")
    cmake_path(GET file PARENT_PATH parent)
    file(MAKE_DIRECTORY "${parent}")
    add_custom_command(OUTPUT "${file}" DEPENDS "${source}" cpu_rewrite DEPFILE "${file}.d" VERBATIM COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -E -MD -MF "${file}.d" -MT "${file}" -DSTAND_IN_REWRITE -U_FORTIFY_SOURCE
                "-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,;-D>"
                "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>"
                -include cuda_on_cpu.hpp -x c++ "${source}" -o "${file}.ii"
        COMMAND cpu_rewrite "${file}.ii" "${file}")
    set_source_files_properties("${file}" PROPERTIES COMPILE_OPTIONS "${hooks}")
    set(${result} "${file}" PARENT_SCOPE)
endfunction()

# Builds bin/<name> from the sources named after `folder`. One that needs a real GPU gives way to the .cpp file of
# the same name in replacements/<name>/.
function(add_cpu_program name folder)
    add_executable(cpu_${name})
    foreach(source IN LISTS ARGN)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE relative)
        string(REGEX REPLACE "\\.cu$" ".cpp" replacement "${CMAKE_CURRENT_SOURCE_DIR}/replacements/${name}/${relative}")
        if(EXISTS "${replacement}")
            set(source "${replacement}")
        elseif(source MATCHES "\\.cu$")
            rewrite_for_cpu(source cpu_${name} "${source}")
        endif()
        target_sources(cpu_${name} PRIVATE "${source}")
    endforeach()
    target_include_directories(cpu_${name} PRIVATE "${folder}")
    target_link_libraries(cpu_${name} PRIVATE cpu_flags cpu_common stand_in_cuda)
    set_target_properties(cpu_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bin)
endfunction()

file(GLOB sample_lists "${PROJECT_SOURCE_DIR}/[0-9]_*/*/CMakeLists.txt")
list(FILTER sample_lists EXCLUDE REGEX "/cudaReport/CMakeLists.txt$")  # it makes no CUDA call
foreach(sample_list IN LISTS sample_lists)
    cmake_path(GET sample_list PARENT_PATH folder)
    cmake_path(GET folder FILENAME sample)
    get_directory_property(parts DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(FILTER parts EXCLUDE REGEX "_(mpi|tiles_(mma|wgmma|swapped).*)$")
    sources_of(sources ${parts})
    list(TRANSFORM sources REPLACE "peer_cublas" "peer_none")
    add_cpu_program(${sample} "${folder}" ${sources})
    shakedown_compile_by_folder(cpu_${sample})
endforeach()

set(programs "${CMAKE_CURRENT_SOURCE_DIR}/programs")
target_sources(cpu_MonteCarloMultiGPU PRIVATE programs/modelled_clock.cpp)
add_cpu_program(planted_bugs "${programs}" "${programs}/planted_bugs.cu")
add_cpu_program(replay_prices "${PROJECT_SOURCE_DIR}/2_MultiGPU/MonteCarloMultiGPU" "${programs}/replay_prices.cu")
include(homework/programs.cmake)

# The loader stops at the first file of the right name, so these hide the real ones on a machine with a GPU.
add_library(stand_in_libcuda MODULE programs/libcuda.cpp)
set_target_properties(stand_in_libcuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY driver)
foreach(unloadable driver/libnvidia-ml.so.1 no_driver/libnvidia-ml.so.1 no_driver/libcuda.so.1)
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${unloadable}" "")
endforeach()
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/no_files/proc/self")  # a --sysroot that hides this machine

file(GLOB test_sources CONFIGURE_DEPENDS tests/*.cpp)
add_executable(test_cpu ${test_sources})
shakedown_compile_by_folder(test_cpu)
target_link_libraries(test_cpu PRIVATE shakedown_common Catch2::Catch2WithMain)
target_compile_options(test_cpu PRIVATE -O0)
target_compile_definitions(test_cpu PRIVATE
    CPU_BUILD="${CMAKE_CURRENT_BINARY_DIR}" SHIPPED_PROGRAMS="${CMAKE_BINARY_DIR}/bin")
foreach(tag faults matrixMul reduction pricing machines harness startup)
    add_test(NAME cpu.${tag} COMMAND test_cpu --warn NoAssertions "[${tag}]")
    set_tests_properties(cpu.${tag} PROPERTIES LABELS cpu TIMEOUT 900)
endforeach()

add_subdirectory(one_file)
