# The body of a parallel loop is a function, whose pointers stay `restrict`. It takes a variable by
# its value, and this thread's copy of a large temporary. A body that uses a view stays in place.
cd "$SCRATCH"
cat >k.py <<'PY'
n = TypeVar("n")
@T.prim_func(s_tir=True)
def reversed_rows(A: T.Buffer((8, n), "int32"), L: T.Buffer((8,), "int32"), B: T.Buffer((8, n), "int32")):
    first: T.int32 = L[0]
    for i in T.parallel(8):
        Row = T.alloc_buffer((n,), "int32")
        for j in range(n):
            Row[n - 1 - j] = A[L[i] & 7, j]
        for j in range(n):
            B[i, n - 1 - j] = Row[n - 1 - j] ^ first

@T.prim_func(s_tir=True)
def viewed(A: T.Buffer((8, 3), "int32")):
    Flat = T.decl_buffer((24,), "float32", data=A.data)
    for i in T.parallel(8):
        Flat[i * 3] = 1.0
        A[i, 1] = A[i, 0]
PY
tirsched emit k.py -t llvm | sed -n '/always_inline)) void$/,$p'
sed 's/T.parallel/range/' k.py >serial.py
tirsched verify --native serial.py k.py
