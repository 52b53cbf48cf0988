# The shipped cudaDoctor, with its real CUDA runtime, on snapshots and against a libcuda that fails or hangs.
add_library(doctor_libcuda MODULE stand_in_libcuda.cpp)
add_test(NAME doctor.snapshots
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/snapshots.sh" $<TARGET_FILE:cudaDoctor> $<TARGET_FILE:doctor_libcuda>)
set_tests_properties(doctor.snapshots PROPERTIES LABELS unit TIMEOUT 120)
