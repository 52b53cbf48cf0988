option(SHAKEDOWN_TESTS "Also build the project's own tests, which need Catch2" OFF)
if(SHAKEDOWN_TESTS)
    add_subdirectory(unit)
endif()
