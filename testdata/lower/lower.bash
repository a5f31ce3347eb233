lowered_body() {
    tirsched emit "$@" --lang tir -t 'llvm -mcpu=x86-64' | sed -E '1,/^ *def /d; s/T\.int64\((-?[0-9]+)\)/\1/g'
}

# lower FUNCTION [STEP...]: prints the body of a function of kernels.py, scheduled and lowered, once
# its built code agrees with that of the function as it stands.
lower() {
    echo "== $*"
    local steps=()
    for step in "${@:2}"; do steps+=(-e "$step"); done
    tirsched kernels.py -f "$1" "${steps[@]}" --verify-native -t 'llvm -mcpu=x86-64' -o "$SCRATCH/out.py" 2>/dev/null
    lowered_body kernels.py -f "$1" "${steps[@]}"
}
