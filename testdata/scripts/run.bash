# run TITLE [OPTION...]: runs standard input as a script beside kernels.py, and shows its loops.
set +e
cp kernels.py "$SCRATCH"
cd "$SCRATCH" || exit
run() {
    echo "== $1"
    { echo 'import os, tvm; from kernels import *; from tvm.s_tir import Schedule' && cat; } >s.py
    tirsched script s.py "${@:2}" 2>messages | grep -E '^ *(def|for) '
    local status=${PIPESTATUS[0]}
    grep -v '^ ' messages
    [ "$status" = 0 ] || echo "[exit $status]"
}
