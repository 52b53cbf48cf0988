# The helper library that every sample links. cmake/Shakedown.cmake adds this folder.
add_library(shakedown_common STATIC
    build.cpp cuda_error.cpp device.cpp early_end.cpp flags.cpp gpu.cpp gpu_choice.cpp ladder.cpp
    memory_limits.cpp origin.cpp pcie.cpp progress.cpp replay.cpp report.cpp sample.cpp text.cpp timing.cpp)
shakedown_compile_quickly(shakedown_common text.cpp)
target_compile_features(shakedown_common PUBLIC cxx_std_17 cuda_std_17)
target_include_directories(shakedown_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
# The static runtime loads the driver only when first used, so a program starts on a machine without one.
target_link_libraries(shakedown_common PUBLIC CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
# The standard library of g++ 8, which clang++ also uses on such a system, keeps <filesystem> apart.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_source_compiles("#include <cstddef>\nint main() { static_assert(_GLIBCXX_RELEASE < 9); }" SHAKEDOWN_OLD_LIBSTDCXX)
if(SHAKEDOWN_OLD_LIBSTDCXX)
    target_link_libraries(shakedown_common PUBLIC stdc++fs)
endif()

list(JOIN SHAKEDOWN_MACHINE_CODE " " machine_code)
list(JOIN SHAKEDOWN_PTX " " ptx)
target_compile_definitions(shakedown_common PRIVATE
    SHAKEDOWN_VERSION="${SHAKEDOWN_VERSION}"
    SHAKEDOWN_TOOLKIT_VERSION=${SHAKEDOWN_TOOLKIT_VERSION}
    SHAKEDOWN_MACHINE_CODE="${machine_code}"
    SHAKEDOWN_PTX="${ptx}")
