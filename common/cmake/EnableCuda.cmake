# Hands the choices to CMake, and finds the headers and libraries of that same toolkit and of no other.
# Sets CMAKE_CUDA_ARCHITECTURES ("75-real;90-real;90-virtual") and SHAKEDOWN_TOOLKIT_VERSION (12090).

# CMake examines a compiler and looks for each library once per build folder. It must do so again for a new choice.
function(shakedown_forget_toolkit)
    file(REMOVE "${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake")
    get_directory_property(remembered CACHE_VARIABLES)
    list(FILTER remembered INCLUDE REGEX "^(_cmake_)?CUDAToolkit_|^CUDA_(CUDART|.+_LIBRARY)$")
    foreach(variable IN LISTS remembered)
        unset(${variable} CACHE)
    endforeach()
endfunction()

# Left alone, FindCUDAToolkit prefers whatever the environment points at, and fills gaps from the system.
# Here it sees only the folders that nvcc itself links from.
function(shakedown_find_toolkit_libraries)
    execute_process(COMMAND "${SHAKEDOWN_NVCC}" --dryrun any.cu WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
                    OUTPUT_QUIET ERROR_VARIABLE settings)
    string(REGEX MATCH "#\\$ LIBRARIES=([^\n]*)" match "${settings}")
    separate_arguments(CMAKE_LIBRARY_PATH UNIX_COMMAND "${CMAKE_MATCH_1}")
    list(TRANSFORM CMAKE_LIBRARY_PATH REPLACE "^-L" "")
    list(FILTER CMAKE_LIBRARY_PATH EXCLUDE REGEX "/stubs$")
    # The HPC SDK keeps cuBLAS beside its toolkits.
    cmake_path(SET math_libs NORMALIZE
               "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/../../math_libs/${SHAKEDOWN_NVCC_RELEASE}")
    list(APPEND CMAKE_LIBRARY_PATH "${math_libs}/lib64")

    set(CMAKE_PREFIX_PATH "")
    foreach(source PACKAGE_ROOT CMAKE_ENVIRONMENT SYSTEM_ENVIRONMENT CMAKE_SYSTEM)
        set(CMAKE_FIND_USE_${source}_PATH OFF)
    endforeach()
    unset(ENV{CUDA_PATH})
    set(CUDAToolkit_rt_LIBRARY rt)
    find_package(CUDAToolkit QUIET)
    if(NOT TARGET CUDA::cudart_static)
        shakedown_refuse("The toolkit of ${SHAKEDOWN_NVCC} lacks the CUDA runtime's headers or libraries."
                         "Install its cuda-cudart-dev package (with conda, also cuda-cudart-static).")
    endif()
    set(CUDAToolkit_INCLUDE_DIRS "${CUDAToolkit_INCLUDE_DIRS}" PARENT_SCOPE)

    if(TARGET CUDA::cublas)
        # Named outright, since CMake leaves out of the run path any folder that a module put in LIBRARY_PATH.
        # The second is for an installed program, on a node whose toolkit is in the standard place.
        cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH folder)
        target_link_options(CUDA::cublas INTERFACE "LINKER:-rpath,${folder}:/usr/local/cuda/lib64")
        if(EXISTS "${math_libs}/include")
            target_include_directories(CUDA::cublas SYSTEM BEFORE INTERFACE "${math_libs}/include")
        endif()
    endif()
endfunction()

# Stops if `folders`, which come from `setting`, hold the runtime's headers of another release.
function(shakedown_refuse_headers_in folders setting remedy)
    find_file(own cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
    find_file(first cuda_runtime_api.h PATHS ${folders} NO_DEFAULT_PATH NO_CACHE)
    if(own AND first)
        file(SHA1 "${own}" own_hash)
        file(SHA1 "${first}" first_hash)
        if(NOT own_hash STREQUAL first_hash)
            shakedown_refuse("${setting} would put another toolkit's headers before those of ${SHAKEDOWN_NVCC}:"
                             "  ${first}" "${remedy}")
        endif()
    endif()
endfunction()

# Compilers search -I and CPATH before the toolkit's own headers. Conda sets the one, and cluster modules the other.
function(shakedown_refuse_foreign_headers)
    string(REPLACE ":" ";" folders "$ENV{CPATH}")
    shakedown_refuse_headers_in("${folders}" CPATH "Unload that toolkit's module, or run: unset CPATH")

    separate_arguments(folders UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
    list(FILTER folders INCLUDE REGEX "^-I")
    list(TRANSFORM folders REPLACE "^-I" "")
    shakedown_refuse_headers_in("${folders}" CXXFLAGS
        "Leave that conda environment, or unset CXXFLAGS. Then delete ${CMAKE_BINARY_DIR}, which remembers them.")
endfunction()

set(choice "${SHAKEDOWN_NVCC} ${SHAKEDOWN_NVCC_RELEASE} ${CMAKE_CUDA_HOST_COMPILER}")
if(NOT choice STREQUAL "${SHAKEDOWN_LAST_CHOICE}")
    shakedown_choose_host_compiler(host_compiler)
    shakedown_forget_toolkit()
    set(SHAKEDOWN_HOST_COMPILER "${host_compiler}" CACHE INTERNAL "")
    set(SHAKEDOWN_LAST_CHOICE "${choice}" CACHE INTERNAL "")
endif()
set(CMAKE_CUDA_COMPILER "${SHAKEDOWN_NVCC}")
set(CMAKE_CUDA_HOST_COMPILER "${SHAKEDOWN_HOST_COMPILER}")

# CMake tries the compiler on one plain SM. That is quick, and an older CMake would refuse a name such as 100f.
string(REGEX MATCH "[0-9]+" CMAKE_CUDA_ARCHITECTURES "${SHAKEDOWN_MACHINE_CODE};${SHAKEDOWN_PTX}")
unset(ENV{CUDAARCHS})
enable_language(CUDA)
list(TRANSFORM SHAKEDOWN_MACHINE_CODE APPEND -real OUTPUT_VARIABLE real_architectures)
list(TRANSFORM SHAKEDOWN_PTX APPEND -virtual OUTPUT_VARIABLE virtual_architectures)
set(CMAKE_CUDA_ARCHITECTURES ${real_architectures} ${virtual_architectures})

set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # common/ links it by its full path
find_package(Threads REQUIRED)
shakedown_find_toolkit_libraries()
shakedown_refuse_foreign_headers()

string(REPLACE "." " * 1000 + 10 * " version_formula ${SHAKEDOWN_NVCC_RELEASE})
math(EXPR SHAKEDOWN_TOOLKIT_VERSION "${version_formula}")
