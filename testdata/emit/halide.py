@T.prim_func(s_tir=True)
def table(A: T.Buffer((4,), "float32"), frame: T.int32, B: T.Buffer((4,), "float32")):
    Costly = T.sblock_alloc_buffer((4,))
    for i in range(4):
        with T.sblock("costly"):
            vi = T.axis.spatial(4, i)
            Costly[vi] = T.call_pure_extern("float32", "watched", A[vi])
    for i in range(4):
        with T.sblock("use"):
            vi = T.axis.spatial(4, i)
            B[vi] = Costly[vi] + T.Cast("float32", frame)


@T.prim_func(s_tir=True)
def ahead(A: T.Buffer((4, 4), "float32"), B: T.Buffer((4, 4), "float32")):
    Early = T.sblock_alloc_buffer((4, 4))
    for i, j in T.grid(4, 4):
        with T.sblock("early"):
            vi, vj = T.axis.remap("SS", [i, j])
            Early[vi, vj] = T.call_pure_extern("float32", "watched", A[vi, vj])
    for i, j in T.grid(4, 4):
        with T.sblock("late"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = Early[vi, 3 - vj]


@T.prim_func(s_tir=True)
def beside(A: T.Buffer((4,), "float32"), B: T.Buffer((4,), "float32")):
    Left = T.sblock_alloc_buffer((4,))
    Right = T.sblock_alloc_buffer((4,))
    for i in range(4):
        with T.sblock("left"):
            vi = T.axis.spatial(4, i)
            Left[vi] = T.call_pure_extern("float32", "watched", A[vi])
    for i in range(4):
        with T.sblock("right"):
            vi = T.axis.spatial(4, i)
            Right[vi] = A[vi] * 10.0
    for i in range(4):
        with T.sblock("both"):
            vi = T.axis.spatial(4, i)
            B[vi] = Left[vi] + Right[vi]


@T.prim_func(s_tir=True)
def histogram(X: T.Buffer((400000,), "int32"), Counts: T.Buffer((4,), "int32"), Weights: T.Buffer((4,), "float32")):
    for i in range(400000):
        with T.sblock("count"):
            vi = T.axis.spatial(400000, i)
            Counts[X[vi]] = Counts[X[vi]] + 1
    for i in range(400000):
        with T.sblock("weigh"):
            vi = T.axis.reduce(400000, i)
            Weights[X[vi]] = Weights[X[vi]] + 0.5
