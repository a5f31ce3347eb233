n = TypeVar("n")


@T.prim_func(s_tir=True)
def square(A: T.Buffer((4, 5), "float32"), B: T.Buffer((5, 4), "float32")):
    for j, i in T.grid(5, 4):
        with T.sblock("B"):
            vj, vi = T.axis.remap("SS", [j, i])
            B[vj, vi] = A[vi, vj]


@T.prim_func(s_tir=True)
def wide(A: T.Buffer((28, 11), "int32"), B: T.Buffer((11, 28), "int32")):
    for j, i in T.grid(11, 28):
        with T.sblock("B"):
            vj, vi = T.axis.remap("SS", [j, i])
            B[vj, vi] = A[vi, vj]


@T.prim_func(s_tir=True)
def unknown(A: T.Buffer((16, n), "float32"), B: T.Buffer((n, 16), "float32")):
    for j, i in T.grid(n, 16):
        with T.sblock("B"):
            vj, vi = T.axis.remap("SS", [j, i])
            B[vj, vi] = A[vi, vj]


@T.prim_func(s_tir=True)
def doubles(A: T.Buffer((8, 8), "float64"), B: T.Buffer((8, 8), "float64")):
    for j, i in T.grid(8, 8):
        with T.sblock("B"):
            vj, vi = T.axis.remap("SS", [j, i])
            B[vj, vi] = A[vi, vj]


@T.prim_func(s_tir=True)
def windows(A: T.Buffer((8, 6, 3, 3), "float32"), B: T.Buffer((3, 6, 3, 8), "float32")):
    for c, y, x, f in T.grid(6, 3, 3, 8):
        with T.sblock("B"):
            vc, vy, vx, vf = T.axis.remap("SSSS", [c, y, x, f])
            B[vx, vc, vy, vf] = A[vf, vc, vy, vx]


@T.prim_func(s_tir=True)
def padded(A: T.Buffer((8, 6), "float32"), X: T.Buffer((8,), "int32"), B: T.Buffer((8, 8), "float32")):
    for j, i in T.grid(8, 8):
        with T.sblock("B"):
            vj, vi = T.axis.remap("SS", [j, i])
            B[vj, vi] = T.if_then_else(vj < 6 and X[vj] > 0, A[vi, vj], 0.0)
