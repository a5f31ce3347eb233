# What a CUDA device cannot hold is said so, and more than 48 KiB of shared memory is asked for.
. gpu.bash
need emulator
export NVCC=$emulator NVCCFLAGS=-O0 SANITIZE=
cd "$SCRATCH"
cat >k.py <<'END'
@T.prim_func(s_tir=True)
def f(A: T.Buffer((64,), "int32"), cells: T.int32, rows: T.int32):
    S = T.sblock_alloc_buffer((cells,), "int32", scope="shared")
    for b in T.thread_binding(rows, thread="blockIdx.y"):
        for t in T.thread_binding(64, thread="threadIdx.x"):
            S[t * 7 % cells] = t
            A[t] = S[(63 - t) * 7 % cells]
END
for sizes in '30000 1' '50000 1' '500 70000'; do
    set -- $sizes
    tirsched run k.py --lang cuda --bind cells="$1" --bind rows="$2" -o out 2>&1 | head -n 1
    echo "[exit ${PIPESTATUS[0]}]"
done
