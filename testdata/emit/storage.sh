# Small temporaries are on the stack. Large ones share one allocation, with a copy for each thread.
cd "$SCRATCH"
cat >k.py <<'PY'
n = TypeVar("n")
@T.prim_func(s_tir=True)
def rows(A: T.Buffer((8, n), "float32"), L: T.Buffer((8,), "int32"), B: T.Buffer((8,), "float32")):
    Whole = T.alloc_buffer((100000,), "float32")
    for i in range(100000):
        Whole[i] = 1.0
    for i in T.parallel(8):
        Row = T.alloc_buffer((n,), "float32")
        Few = T.alloc_buffer((3,), "float32")
        length: T.let = L[i] & 7
        Loaded = T.alloc_buffer((length + 1,), "float32")
        for j in range(n):
            Row[n - 1 - j] = A[i, j]
        Few[length % 3] = Row[0]
        Loaded[length] = Few[length % 3]
        B[i] = Loaded[L[i] & 7] + Whole[L[i] & 255]
PY
tirsched emit k.py -t llvm | sed -n '/^int tir_/,$p'
tirsched verify --native k.py k.py
