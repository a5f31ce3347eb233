n, m = TypeVar("n"), TypeVar("m")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def halved(X: T.Buffer((3, n, (m + 1) // 2, 4), "float32"), Y: T.Buffer((3, n, (m + 1) // 2, 4), "float32"), Z: T.Buffer((m,), "float32")):
        for a, i, j, c in T.grid(3, n, (m + 1) // 2, 4):
            with T.sblock("Y"):
                va, vi, vj, vc = T.axis.remap("SSSS", [a, i, j, c])
                Y[va, vi, vj, vc] = X[va, vi, vj, vc] + 1.0

    @T.prim_func(s_tir=True)
    def causal(X: T.Buffer((3, n, 1, 4), "float32"), Y: T.Buffer((3, n, 1, 4), "float32")):
        for a, i, j, c in T.grid(3, n, 1, 4):
            with T.sblock("Y"):
                va, vi, vj, vc = T.axis.remap("SSSS", [a, i, j, c])
                Y[va, vi, vj, vc] = T.if_then_else(vc <= vi, X[va, vi, vj, vc], -1.0)

    @T.prim_func(s_tir=True)
    def bordered(X: T.Buffer((3, n, 1, m), "float32"), Y: T.Buffer((3, n + 1, 1, m), "float32")):
        for a, i, j, c in T.grid(3, n + 1, 1, m):
            with T.sblock("Y"):
                va, vi, vj, vc = T.axis.remap("SSSS", [a, i, j, c])
                Y[va, vi, vj, vc] = T.if_then_else(vi < n, X[va, vi, vj, vc], 0.0)

    @T.prim_func(s_tir=True)
    def chosen(M: T.Buffer((3, n, 1, 4), "int32"), X: T.Buffer((3, n, 1, 4), "int32"), Y: T.Buffer((3, n, 1, 4), "int32")):
        for a, i, j, c in T.grid(3, n, 1, 4):
            with T.sblock("Y"):
                va, vi, vj, vc = T.axis.remap("SSSS", [a, i, j, c])
                Y[va, vi, vj, vc] = T.Select(T.int64(0) < T.Cast("int64", T.Cast("int64", M[va, vi, vj, vc]) <= T.int64(1)), X[va, vi, vj, vc], 7)
