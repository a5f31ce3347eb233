# Each way to fail has its message, exits with 2, and leaves no file and no child.
set +e
cd "$SCRATCH" || exit
mkdir tmp
export TMPDIR=$PWD/tmp
kernel() { printf '@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((4,), "int32")):\n    %b\n' "$1" >k.py; }
try() {
    tirsched run k.py -o out "$@" 2>&1 | grep -m 1 error:
    echo "[exit ${PIPESTATUS[0]}]" && ls tmp
}
kernel 'A[0] = 1'
CC=no-such-compiler try
CC=cc CFLAGS=--no-such-option try
kernel 'A[0] = 1\n    assert A[0] == 2, "never"'
try
kernel 'T.call_extern("int32", "abort")'
try
kernel 'while A[0] == A[0]:\n        T.call_extern("int32", "usleep", 1000)'
try --timeout 0.1
kernel 'T.call_extern("int32", "creat", "started", 420)\n    T.call_extern("int32", "pause")'
for signal in TERM KILL; do
    tirsched run k.py -o out &
    until [ -e started ]; do sleep 0.02; done
    kill -$signal $! && wait $! 2>/dev/null
    echo "$signal: exit $?"
    while [ $signal = KILL ] && [ -n "$(ls tmp)" ]; do sleep 0.02; done
    rm started && ls tmp
done 2>/dev/null
ls
