# run, verify and bench on OpenCL, and each way in which they fail.
. gpu.bash
need opencl
cp calls.py ../examples/matmul.py "$SCRATCH"
cd "$SCRATCH"
try() {
    tirsched "$@" 2>&1 | grep -m 1 'error: ' | sed -E 's/(error: ).*( cannot hold)/\1DEVICE\2/; s/(compiler of ).*( failed)/\1DEVICE\2/; s/limit is [0-9]+/limit is N/'
    echo "[exit ${PIPESTATUS[0]}]"
}
kernel() { printf '@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((64,), "int32")):\n    %b\n' "$1" >k.py; }
threads='for t in T.thread_binding(64, thread="threadIdx.x"):\n        '

tirsched run calls.py --bind step=2 -o out
tail -c 4 out/result.npy | od -An -td4 | tr -d ' '
try run calls.py --bind step=0 -o out
try run calls.py --bind step=3 -o out

tirsched bench matmul.py --rules default --lang opencl --format csv |
    awk -F , '{ print $2 "," (NR > 1 && $3 != "host" ? "a device" : $3) "," (NR == 1 ? $4 : $4 > 0) }'

kernel "${threads}A[t] = t" && mv k.py first.py
kernel "${threads}A[t] = t + t // 63"
tirsched verify --native first.py k.py || echo "[exit $?]"
try verify first.py k.py --lang opencl

kernel 'for t in T.thread_binding(1 << 20, thread="threadIdx.x"):\n        A[t % 64] = 0'
try run k.py -o out
kernel 'S = T.sblock_alloc_buffer((1 << 28,), "int32", scope="shared")\n    '"${threads}"'S[A[t]] = t\n        A[t] = S[A[0]]'
try run k.py -o out
kernel "${threads}"'A[t] = T.call_pure_extern("int32", "no_such_function", t)'
try run k.py -o out
TIRSCHED_DEVICE='no such device' try run first.py -o out
NVCC=no-such-compiler try run first.py -o out --lang cuda
