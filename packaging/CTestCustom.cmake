include("${CMAKE_CURRENT_LIST_DIR}/ctest/suite/CTestCustom.cmake")
