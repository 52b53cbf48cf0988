# shellcheck shell=bash
# Modelled programs, toolkits and GPUs. Those in ./path come first on the PATH.

# script FILE BODY
script() {
    mkdir -p "$(dirname "$1")"
    printf '#!/usr/bin/env bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# toolkit FOLDER RELEASE [BODY]: an nvcc that only answers questions. BODY runs in place of a compilation.
toolkit() {
    local -A sms=(
        [11.8]='35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90'
        [12.0]='50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a'
        [12.9]='100 100a 100f 101 103 120 120a 121 50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a'
        [13.0]='100 100a 100f 103 110 120 120a 121 75 80 86 87 88 89 90 90a'
    )
    script "$1/bin/nvcc" "case \$1 in
        --version) echo 'Cuda compilation tools, release $2, V$2.1' ;;
        --help) printf \"'sm_%s',\" ${sms[$2]} ;;
        *) ${3:-true} ;;
    esac"
}

# gpus 'NAME, 9.0'...: what nvidia-smi lists.
gpus() {
    printf '%s\n' "$@" >"$PWD/gpus.txt"
    script path/nvidia-smi "cat '$PWD/gpus.txt'"
}

# choose [-D...]: configures support/choices in ./build.
choose() {
    cmake -S "$SOURCE_DIR/ctest/rules/support/choices" -B build "$@"
}

# choose_afresh [-D...]
choose_afresh() {
    rm -rf build
    choose "$@"
}

PATH=$PWD/path:$PATH
gpus 'No devices were found'
