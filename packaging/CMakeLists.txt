# The installed tree and its packages. Nothing in it names the prefix, so it can be moved.
set(share share/cuda-shakedown)

# The sources keep the layout of the checkout, so that they build, and the docs' links hold.
foreach(sample IN LISTS SHAKEDOWN_SAMPLES)
    get_directory_property(targets DIRECTORY "${PROJECT_SOURCE_DIR}/${sample}" BUILDSYSTEM_TARGETS)
    set(left_by_make PATTERN build-make EXCLUDE PATTERN build EXCLUDE)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        # A module stays beside the program that loads it.
        if(type MATCHES "EXECUTABLE|MODULE_LIBRARY")
            install(TARGETS ${target} DESTINATION bin)
            list(APPEND left_by_make REGEX "/${sample}/${target}(\\.so)?$" EXCLUDE)
        endif()
    endforeach()
    install(DIRECTORY "${PROJECT_SOURCE_DIR}/${sample}/" DESTINATION ${share}/${sample} ${left_by_make})
endforeach()
install(DIRECTORY ../common ../docs DESTINATION ${share})
install(FILES ../README.md CTestCustom.cmake DESTINATION ${share})

install(FILES installed_suite.cmake DESTINATION ${share} RENAME CTestTestfile.cmake)
install(DIRECTORY ../ctest/suite DESTINATION ${share}/ctest USE_SOURCE_PERMISSIONS)
install(PROGRAMS shakedown DESTINATION bin)

set(CPACK_GENERATOR TGZ)
find_program(SHAKEDOWN_DPKG dpkg)
if(SHAKEDOWN_DPKG)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VERSION ${SHAKEDOWN_VERSION})
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${SHAKEDOWN_VERSION}-cuda${SHAKEDOWN_NVCC_RELEASE}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Samples that validate a CUDA installation and its GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Run shakedown to test every visible GPU.")
set(CPACK_PACKAGE_CONTACT "CUDA Shakedown")
set(CPACK_STRIP_FILES ON)
# The driver, cuBLAS and MPI are not listed: each comes from many sources, and a broken node must still install this.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22)")
include(CPack)
