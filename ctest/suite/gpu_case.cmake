# CTest itself reads the files of this folder, each time it starts, so the same files serve a build folder
# and an installed tree. Whoever includes them sets SHAKEDOWN_BIN to the folder of the programs.
cmake_policy(VERSION 3.22)
set(SHAKEDOWN_GATE "${CMAKE_CURRENT_LIST_DIR}/gate")

# gpu_case(<name> [FIXTURE] [MAY_WAIVE] [TIMEOUT <seconds>] [LAUNCHER <command>...] RUN <program> <flag>...)
#
# Runs a program on every GPU that is visible when the case runs. No other case runs unless the FIXTURE has
# passed. MAY_WAIVE shows "Result = WAIVED" as skipped; without it that is a failure.
function(gpu_case name)
    cmake_parse_arguments(PARSE_ARGV 1 case "FIXTURE;MAY_WAIVE" "TIMEOUT" "LAUNCHER;RUN")
    if(NOT case_TIMEOUT)
        set(case_TIMEOUT 300)
    endif()
    if(case_MAY_WAIVE)
        set(gate_flags --may-waive)
    endif()
    set(fixture_role FIXTURES_REQUIRED)
    if(case_FIXTURE)
        set(fixture_role FIXTURES_SETUP)
    endif()

    list(POP_FRONT case_RUN program)
    add_test(${name} "${SHAKEDOWN_GATE}" ${name} ${gate_flags}
             ${case_LAUNCHER} "${SHAKEDOWN_BIN}/${program}" ${case_RUN} --device=all)
    # Two cases at once would spoil each other's figures, and a GPU in exclusive mode would refuse the second.
    set_tests_properties(${name} PROPERTIES
        LABELS gpu RESOURCE_LOCK gpus ${fixture_role} healthy_gpus TIMEOUT ${case_TIMEOUT} SKIP_RETURN_CODE 77)
endfunction()
