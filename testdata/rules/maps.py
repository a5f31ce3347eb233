# Kernels without a sum, some of which cannot run fully in parallel.


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def scale_shift(
        X: T.Buffer((1, 30, 50), "float32"),
        Y: T.Buffer((1, 30, 50), "float32"),
    ):
        S = T.sblock_alloc_buffer((1, 30, 50), "float32")
        for b, i, j in T.grid(1, 30, 50):
            with T.sblock("scale"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                S[vb, vi, vj] = X[vb, vi, vj] * T.float32(2)
        for b, i, j in T.grid(1, 30, 50):
            with T.sblock("shift"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                Y[vb, vi, vj] = S[vb, vi, vj] + T.float32(1)

    @T.prim_func(s_tir=True)
    def transpose(
        X: T.Buffer((20, 36), "float32"),
        Y: T.Buffer((36, 20), "float32"),
    ):
        for i, j in T.grid(36, 20):
            with T.sblock("swap"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[vj, vi]

    @T.prim_func(s_tir=True)
    def row_max(
        X: T.Buffer((6, 10), "float32"),
        y: T.Buffer((6,), "float32"),
    ):
        for i, k in T.grid(6, 10):
            with T.sblock("peak"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    y[vi] = T.min_value("float32")
                y[vi] = T.max(y[vi], X[vi, vk])

    @T.prim_func(s_tir=True)
    def add_in_place(
        x: T.Buffer((2000,), "float32"),
        y: T.Buffer((2000,), "float32"),
    ):
        for i in range(2000):
            with T.sblock("add"):
                vi = T.axis.remap("S", [i])
                y[vi] += x[vi]

    @T.prim_func(s_tir=True)
    def running_sums(
        X: T.Buffer((6, 10), "float32"),
    ):
        for i, j in T.grid(6, 9):
            with T.sblock("scan"):
                vi, vj = T.axis.remap("SS", [i, j])
                X[vi, vj + 1] += X[vi, vj]

    @T.prim_func(s_tir=True)
    def recurrence(
        x: T.Buffer((10,), "float32"),
    ):
        for i in range(9):
            with T.sblock("step"):
                vi = T.axis.remap("S", [i])
                x[vi + 1] = x[vi] * T.float32(0.5)

    @T.prim_func(s_tir=True)
    def tiled(
        X: T.Buffer((32,), "float32"),
        Y: T.Buffer((32,), "float32"),
    ):
        for i, j in T.grid(4, 8):
            with T.sblock("copy"):
                v = T.axis.spatial(32, i * 8 + j)
                Y[v] = X[v]

    @T.prim_func(s_tir=True)
    def scalar(X: T.Buffer((), "float32"), Y: T.Buffer((), "float32")):
        with T.sblock("halve"):
            Y[()] = X[()] * T.float32(0.5)

    @T.prim_func(s_tir=True)
    def accumulate(A: T.Buffer((300, 20), "float32"), Y: T.Buffer((300,), "float32")):
        for k, i in T.grid(20, 300):
            with T.sblock("sum"):
                vk, vi = T.axis.remap("RS", [k, i])
                Y[vi] = Y[vi] + A[vi, vk]

    @T.prim_func(s_tir=True)
    def opaque(X: T.Buffer((4, 8), "float32"), Y: T.Buffer((4, 8), "float32")):
        for i in range(4):
            with T.sblock("row"):
                for j in range(8):
                    Y[i, j] = X[i, 7 - j]

    @T.prim_func(s_tir=True)
    def guarded(X: T.Buffer((1, 40), "float32"), Y: T.Buffer((1, 40), "float32")):
        for i, j in T.grid(1, 40):
            with T.sblock("copy"):
                vi, vj = T.axis.remap("SS", [i, j])
                T.where(j % 4 != 3)
                Y[vi, vj] = X[vi, vj]

    @T.prim_func(s_tir=True)
    def masked_rows(
        X: T.Buffer((5, 64), "float32"),
        keep: T.Buffer((5,), "int32"),
        Y: T.Buffer((5, 64), "float32"),
    ):
        for i, j in T.grid(5, 64):
            if keep[i] != 0:
                with T.sblock("copy"):
                    vi, vj = T.axis.remap("SS", [i, j])
                    Y[vi, vj] = X[vi, vj]
