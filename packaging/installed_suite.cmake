# The validation suite of an installed tree: ctest --test-dir PREFIX/share/cuda-shakedown
get_filename_component(SHAKEDOWN_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/ctest/suite/validation.cmake")
