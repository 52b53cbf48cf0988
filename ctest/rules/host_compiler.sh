# shellcheck shell=bash
# What is said when a modelled nvcc refuses the host compiler.

too_new='echo "#error -- unsupported GNU version! gcc versions later than 12 are not supported!"; exit 1'

test_too_new_names_the_flag_that_cures_it() {
    script path/g++-12 true
    toolkit cuda 12.0 "[[ \$* == *g++-12* ]] || { $too_new; }"
    fails choose -DCUDA_PATH=cuda
    says 'c++ is too new for CUDA 12.0' "-DCMAKE_CUDA_HOST_COMPILER=$PWD/path/g++-12"
    succeeds choose "-DCMAKE_CUDA_HOST_COMPILER=$PWD/path/g++-12"
    says "nvcc uses $PWD/path/g++-12"
    CUDAHOSTCXX=g++-12 succeeds choose_afresh -DCUDA_PATH=cuda
}

test_a_distributions_nvcc_keeps_its_own_older_compiler() {
    toolkit usr 12.0 "[[ \$* != *-ccbin* ]] || { $too_new; }"
    succeeds choose -DCUDA_PATH=usr
    says 'nvcc uses its own default'
    fails choose -DCMAKE_CUDA_HOST_COMPILER=g++-13
    says 'g++-13 is too new'
}

test_the_users_override_reaches_nvcc() {
    toolkit cuda 12.0 "[[ \$* == *-allow-unsupported-compiler* ]] || { $too_new; }"
    succeeds choose -DCUDA_PATH=cuda -DCMAKE_CUDA_FLAGS=-allow-unsupported-compiler
}

test_a_new_glibc_is_not_blamed_on_the_compiler() {
    toolkit cuda 12.9 "echo 'mathcalls.h(79): error: exception specification is incompatible with that of \
previous function \"cospi\"'; exit 2"
    fails choose -DCUDA_PATH=cuda
    says 'glibc is too new for CUDA 12.9' 'Another g++ will not help'
}

test_any_other_complaint_is_passed_on() {
    toolkit cuda 13.0 'echo "sh: 1: cicc: not found"; exit 127'
    fails choose -DCUDA_PATH=cuda
    says 'cannot compile an empty kernel' 'cicc: not found'
}
