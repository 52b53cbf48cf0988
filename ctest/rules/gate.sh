# shellcheck shell=bash
# shellcheck disable=SC2016  # the bodies of the scripts expand when they run
# The gate, under the real CTest, with scripts in place of the samples.

# Makes this folder a suite of the given cases.
suite() {
    echo "include([[$SOURCE_DIR/ctest/suite/CTestCustom.cmake]])" >CTestCustom.cmake
    printf '%s\n' "set(SHAKEDOWN_BIN [[$PWD/bin]])" "include([[$SOURCE_DIR/ctest/suite/gpu_case.cmake]])" "$@" \
        >CTestTestfile.cmake
}

# one_case BODY [KEYWORDS]
one_case() {
    script bin/sample "$1"
    suite "gpu_case(sample ${2:-} RUN sample)"
}

# The real list of cases, in which every program does the same.
validation_suite() {
    for sample in "${SAMPLES[@]}"; do script "bin/$(basename "$sample")" "$1"; done
    suite "include([[$SOURCE_DIR/ctest/suite/validation.cmake]])"
}

test_passes_exit_0_with_pass() {
    one_case 'echo "Checking computed result for correctness: Result = PASS"'
    succeeds ctest
    says 'Passed'
}

test_refuses_pass_with_another_status() {
    for status in 1 2 69 77; do
        one_case "echo 'Result = PASS'; exit $status" MAY_WAIVE
        fails ctest
        says "exit status $status, with Result = PASS"
    done
}

test_refuses_exit_0_without_exactly_one_pass() {
    for text in '' 'Test passed' 'Result = FAIL' 'Result = WAIVED' 'Result = PASSED?' \
        'Result = FAIL\nResult = PASS' 'Result = PASS\nResult = PASS'; do
        one_case "printf '$text\n'" MAY_WAIVE
        fails ctest
        says 'did not pass: exit status 0'
    done
}

test_refuses_a_crash() {
    one_case 'echo "Result = PASS"; ulimit -c 0; kill -SEGV $$'
    fails ctest
    says 'killed by signal 11 (SIGSEGV)'
}

test_refuses_a_timeout_and_shows_how_far_it_got() {
    one_case 'echo "Result = PASS"; sleep 60' 'TIMEOUT 2'
    fails ctest
    says '***Timeout' 'sample timed-out' 'Result = PASS'
}

test_refuses_a_missing_program() {
    suite 'gpu_case(sample RUN absent)'
    fails ctest
    says 'No such file'
}

test_waives_only_where_allowed() {
    local waive='echo "note [waived]: This GPU has no tensor cores."; echo "Result = WAIVED"; exit 2'
    one_case "$waive"
    fails ctest
    one_case "$waive" MAY_WAIVE
    succeeds ctest
    says '***Skipped' 'This GPU has no tensor cores.'
}

test_shows_the_warnings_of_a_green_run() {
    one_case 'printf "a table\nwarning [throttled]: Too hot.\n  Remedy: Cool it.\nResult = PASS\n"'
    succeeds ctest
    says 'warning [throttled]: Too hot. Remedy: Cool it.'
    never_says 'a table'
}

test_forgets_the_failures_of_the_last_run() {
    one_case 'echo "old trouble"; exit 1'
    fails ctest
    one_case 'echo "Result = PASS"'
    succeeds ctest
    never_says 'old trouble'
}

test_no_gpu_is_red_with_one_diagnosis() {
    validation_suite 'echo "diagnosis by ${0##*/}" | tee -a ran; echo "Result = FAIL"; exit 69'
    fails ctest -j 4
    says 'diagnosis by cudaDoctor'
    [[ $(cat ran) == 'diagnosis by cudaDoctor' ]] || fail 'a sample ran after cudaDoctor had failed'
}

test_skips_on_request_only_without_a_gpu() {
    export SHAKEDOWN_SKIP_WITHOUT_GPU=1
    validation_suite 'echo "Result = FAIL"; exit 69'
    succeeds ctest
    says '***Skipped' 'No usable GPU'
    never_says 'Passed'
    script bin/cudaDoctor 'echo "Result = FAIL"; exit 1'
    fails ctest
    script bin/cudaDoctor 'echo "Result = PASS"'
    fails ctest
}

test_every_sample_runs_alone_on_all_gpus() {
    validation_suite 'mkdir busy && sleep 0.1 && rmdir busy && echo "${0##*/} $*" >>ran && echo "Result = PASS"'
    succeeds ctest -j 8
    rm bin/cudaReport # it needs no GPU
    for program in bin/*; do
        grep -qxE "${program#bin/}( --local)? --device=all" ran || fail "no case runs $program with its defaults"
    done
}

test_hopper_may_not_waive_its_own_rungs() {
    suite "include([[$SOURCE_DIR/ctest/gpu_cases.cmake]])"
    script bin/deviceQuery 'echo "  CUDA Capability Major/Minor version number:    $CAPABILITY"'
    # With --kernel=all the other rungs pass for the waived ones.
    script bin/matrixMul '[[ $1 == --*=all ]] && echo "Result = PASS" && exit; echo "Result = WAIVED"; exit 2'
    CAPABILITY=8.9 succeeds ctest -R matrixMul
    CAPABILITY=9.0 fails ctest -R matrixMul
    says '15 tests failed' 'matrixMul.hopper.wgmma (Failed)' 'matrixMul.hopper.split (Failed)'
}
