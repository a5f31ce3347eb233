# What C cannot express is refused at its line, and nothing is written.
set +e
cd "$SCRATCH" || exit
try() {
    printf '@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((4,), "%s")):\n    A[0] = A[1]\n    %b\n' "${2:-float32}" "$1" >k.py
    tirsched emit k.py -o k.c "${@:3}" 2>&1 | head -n 1
    echo "[exit ${PIPESTATUS[0]}]" && ls
}
try 'T.call_packed("sort", A.data)'
try 'A[0] = T.call_llvm_pure_intrin("float32", "llvm.x86.sse.rcp.ss", A[0])'
try 'for i in T.thread_binding(4, thread="threadIdx.x"):\n        A[i] = 0' float32 --lang c
try 'T.call_extern("int32", "a b; c", A.data)'
try 'A[2] = A[3]' int4
try 'A[2] = A[3]' float32 --prefix 1x
try 'A[2] = A[3]' float32 --lang tir --header k.h
