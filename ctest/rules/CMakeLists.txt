# Tests of the build and of the CTest gate. Each shell function test_NAME in AREA.sh is the case rules.AREA.NAME.
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM area)
    file(STRINGS "${script}" names REGEX "^test_[a-z0-9_]+\\(\\)")
    list(TRANSFORM names REPLACE "^test_([a-z0-9_]+).*" "\\1")
    foreach(name IN LISTS names)
        add_test(NAME rules.${area}.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_case" ${area} ${name}
                 "${CMAKE_BINARY_DIR}" "${CMAKE_CUDA_COMPILER}" "${cuda_include}" "${CMAKE_COMMAND}")
        set_tests_properties(rules.${area}.${name} PROPERTIES LABELS rules TIMEOUT 900)
    endforeach()
endforeach()
