# shellcheck shell=bash
# Which nvcc is chosen, among modelled ones.

two_toolkits() {
    toolkit old 12.0
    toolkit new 13.0
    PATH=$PWD/new/bin:$PATH
}

test_the_path_is_the_default() {
    two_toolkits
    succeeds choose
    says "CUDA 13.0, $PWD/new/bin/nvcc"
}

test_every_setting_beats_the_path() {
    two_toolkits
    for flag in "CUDA_PATH=$PWD/old" "CUDAToolkit_ROOT=$PWD/old" "CMAKE_CUDA_COMPILER=$PWD/old/bin/nvcc"; do
        CUDA_HOME=$PWD/new succeeds choose_afresh "-D$flag"
        says "CUDA 12.0, $PWD/old/bin/nvcc"
    done
    for variable in CUDA_PATH CUDA_HOME CUDAToolkit_ROOT CUDACXX; do
        export "$variable=$PWD/old"
        succeeds choose_afresh
        says "CUDA 12.0, $PWD/old/bin/nvcc (from the environment's $variable)"
        unset "$variable"
    done
}

test_a_path_may_be_written_in_many_ways() {
    two_toolkits
    mkdir sdk
    ln -s ../old sdk/cuda
    for place in old ./old/ "$PWD/old/bin" "$PWD/old/bin/nvcc" '~'/old "$PWD/sdk"; do
        HOME=$PWD succeeds choose_afresh "-DCUDA_PATH=$place"
        says "CUDA 12.0, $PWD/old/bin/nvcc"
    done
}

test_the_latest_choice_wins_in_a_build_folder() {
    two_toolkits
    CUDA_HOME=$PWD/old succeeds choose -DSMS=80
    succeeds choose
    says 'CUDA 12.0'
    CUDA_HOME=$PWD/new succeeds choose
    says 'CUDA 13.0'
    succeeds choose -DCUDA_PATH=old
    succeeds choose -DCMAKE_CUDA_COMPILER=nvcc
    CUDA_HOME=$PWD/old succeeds choose
    says 'CUDA 13.0'
    succeeds choose -DCUDA_PATH=old
    says 'CUDA 12.0' 'SMs: 80 '
}

test_two_choices_at_once_are_refused() {
    two_toolkits
    fails choose -DCUDA_PATH=old "-DCMAKE_CUDA_COMPILER=$PWD/new/bin/nvcc"
    says 'name different toolkits'
    succeeds choose_afresh -DCUDA_PATH=old "-DCMAKE_CUDA_COMPILER=$PWD/old/bin/nvcc"
}

test_a_path_without_nvcc_is_refused_with_those_found() {
    two_toolkits
    fails choose -DCUDA_PATH=/no/such/cuda
    says 'no nvcc at /no/such/cuda, which -DCUDA_PATH names' "-DCUDA_PATH=\"$PWD/new\" (CUDA 13.0)"
    CUDA_HOME=/no/such/cuda fails choose_afresh
    says "no nvcc at /no/such/cuda, which the environment's CUDA_HOME names"
}

test_an_old_or_broken_nvcc_is_refused() {
    toolkit ancient 11.8
    fails choose -DCUDA_PATH=ancient
    says 'is CUDA 11.8' 'need CUDA 12.0 or later'
    script broken/bin/nvcc 'exit 1'
    fails choose -DCUDA_PATH=broken
    says 'does not answer --version'
}
