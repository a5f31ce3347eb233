# A choice by data runs in vectors: even where its loads lie apart, and past a triangle's diagonal.
cd "$SCRATCH" || exit
cat >k.py <<'PY'
@T.prim_func(s_tir=True)
def strided(A: T.Buffer((96,), "float32"), B: T.Buffer((32,), "float32")):
    for i in range(32):
        B[i] = T.Select(A[i * 3] > T.float32(0), A[i * 3], A[i * 3 + 1])
@T.prim_func(s_tir=True)
def triangle(A: T.Buffer((256, 128), "int32"), B: T.Buffer((256, 128), "int32")):
    for i, tile in T.grid(256, 4):
        for j in T.vectorized(32):
            B[i, tile * 32 + j] = T.Select(A[i, tile * 32 + j] > 5 and tile * 32 + j < i % 128, A[i, tile * 32 + j], 0)
PY
for function in strided triangle; do
    tirsched emit k.py -f $function -t 'llvm -mcpu=haswell' -o k.c
    echo "$function: $(grep -c 'store_.*B' k.c) stores of vectors, $(grep -c '^ *B\[' k.c) of scalars"
done
