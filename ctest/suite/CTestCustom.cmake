# CTest runs these commands around the cases, so that a failure explains itself with no extra flag.
set(CTEST_CUSTOM_PRE_TEST "rm -rf Testing/Cases")
set(CTEST_CUSTOM_POST_TEST "\"${CMAKE_CURRENT_LIST_DIR}/summary\"")

# The default of 1 KiB would cut the figures out of --output-junit.
set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 100000)
