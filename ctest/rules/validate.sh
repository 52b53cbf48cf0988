# shellcheck shell=bash
# shellcheck disable=SC2016  # the bodies of the scripts expand when they run
# The README's first command, with scripts in place of CMake and CTest. .ci/matrix runs it with the real CMake 3.22.

# modelled_cmake VERSION
modelled_cmake() {
    mkdir -p tree/{build/Testing/Cases,ctest/suite}
    cp "$SOURCE_DIR/validate" tree
    cp "$SOURCE_DIR/ctest/suite/summary" tree/ctest/suite
    echo 'warning [throttled]: It is hot.' >tree/build/Testing/Cases/cudaDoctor.passed
    script path/cmake "[[ \$1 == --version ]] && echo 'cmake version $1' || echo \"cmake \$*\""
    script path/ctest 'echo "ctest $*"; exit "${CTEST_STATUS:-0}"'
}

test_diagnoses_before_it_builds_the_rest() {
    modelled_cmake 3.22.1
    unset CMAKE_BUILD_PARALLEL_LEVEL OMP_NUM_THREADS
    local build
    build="cmake --build $(pwd -P)/tree/build --parallel $(($(nproc) * 5 / 4))"
    OMP_NUM_THREADS=1 succeeds tree/validate '-DSMS=80 90' -D CUDA_PATH=/usr
    says '-DSMS=80 90 -DCUDA_PATH=/usr' "$build --target cudaDoctor ctest" "^cudaDoctor$ $build ctest" '[throttled]'

    CTEST_STATUS=8 exits 8 tree/validate
    never_says "$build ctest"
}

test_tells_how_to_get_a_newer_cmake() {
    modelled_cmake 3.16.3
    exits 69 tree/validate
    says 'CMake 3.22 or later' 'cmake is 3.16' 'pip install'
    script path/cmake 'exit 127'
    exits 69 tree/validate
    says 'no cmake is on the PATH'
    modelled_cmake 4.0.0
    succeeds tree/validate
}

test_refuses_what_is_no_option() {
    modelled_cmake 3.22.1
    exits 64 tree/validate -DSMS=80 90
    says '"90" is no option'
    never_says --build
}
