# The validation suite of an installed tree: ctest --test-dir PREFIX/share/cuda-shakedown
include(ctest/installed_suite.cmake)
