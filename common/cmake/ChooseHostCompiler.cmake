# nvcc hands the host's half of a .cu file to a C++ compiler, and refuses any that is newer than it knows.
# shakedown_choose_host_compiler finds one that SHAKEDOWN_NVCC accepts, or says what to do.
include(Messages)

set(CMAKE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}" CACHE STRING "The C++ compiler that nvcc uses")
unset(ENV{CUDAHOSTCXX})  # CMake would prefer it to a later -D

# What nvcc says against compiling an empty kernel with `compiler` ("" is nvcc's default), or "" if it works.
function(shakedown_try_host_compiler compiler result)
    set(probe "${CMAKE_BINARY_DIR}/CMakeFiles/host_compiler_probe.cu")
    file(WRITE "${probe}" "#include <string>\n__global__ void probe() {}\n")
    separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
    if(compiler)
        list(APPEND flags "-ccbin=${compiler}")
    endif()
    execute_process(COMMAND "${SHAKEDOWN_NVCC}" ${flags} -std=c++17 -fatbin "${probe}" -o "${probe}.fatbin"
                    RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
    set(${result} "" PARENT_SCOPE)
    if(NOT status EQUAL 0)
        set(${result} "${text}(status ${status})" PARENT_SCOPE)
    endif()
endfunction()

function(shakedown_refuse_new_compiler compiler limit)
    set(remedy "Install g++ ${limit} or older, and add: -DCMAKE_CUDA_HOST_COMPILER=g++-${limit}")
    foreach(version RANGE 9 ${limit})
        find_program(gxx_${version} g++-${version} NO_CACHE)
        if(gxx_${version})
            set(remedy "This machine has one that will do. Add: -DCMAKE_CUDA_HOST_COMPILER=${gxx_${version}}")
        endif()
    endforeach()
    shakedown_refuse("${compiler} is too new for CUDA ${SHAKEDOWN_NVCC_RELEASE}, which takes g++ up to ${limit}."
                     "${remedy}" "Or choose a newer toolkit with -DCUDA_PATH=FOLDER.")
endfunction()

function(shakedown_refuse_host_compiler compiler complaint)
    set(cuda "CUDA ${SHAKEDOWN_NVCC_RELEASE}")
    if(complaint MATCHES "gcc versions later than ([0-9]+)")
        shakedown_refuse_new_compiler("${compiler}" ${CMAKE_MATCH_1})
    elseif(complaint MATCHES "clang version must be less than ([0-9]+)")
        shakedown_refuse("${compiler} is too new for ${cuda}, which takes clang below ${CMAKE_MATCH_1}."
                         "Name an older clang++, or a g++, as in: -DCMAKE_CUDA_HOST_COMPILER=g++")
    elseif(complaint MATCHES "exception specification is incompatible[^\n]*(cospi|sinpi|rsqrt)")
        shakedown_refuse("This system's glibc is too new for ${cuda}: both declare ${CMAKE_MATCH_1}, differently."
                         "Another g++ will not help. Use a newer toolkit, or build in a container of a"
                         "distribution that this toolkit supports.")
    endif()
    string(REPLACE "\n" "\n   " complaint "  ${complaint}")
    shakedown_refuse("${SHAKEDOWN_NVCC} cannot compile an empty kernel with ${compiler}:" "${complaint}"
                     "Repair the toolkit, or name another compiler with -DCMAKE_CUDA_HOST_COMPILER=PROGRAM.")
endfunction()

# The user's choice, or else the compiler of the .cpp files. If nvcc refuses that, its own default may work:
# a distribution's nvcc brings an older g++ along.
function(shakedown_choose_host_compiler result)
    set(compiler "${CMAKE_CUDA_HOST_COMPILER}")
    if(NOT compiler)
        set(compiler "${CMAKE_CXX_COMPILER}")
    endif()
    shakedown_try_host_compiler("${compiler}" complaint)
    set(${result} "${compiler}" PARENT_SCOPE)
    if(complaint AND NOT CMAKE_CUDA_HOST_COMPILER)
        shakedown_try_host_compiler("" complaint_of_default)
        if(NOT complaint_of_default)
            set(${result} "" PARENT_SCOPE)
            return()
        endif()
    endif()
    if(complaint)
        shakedown_refuse_host_compiler("${compiler}" "${complaint}")
    endif()
endfunction()
