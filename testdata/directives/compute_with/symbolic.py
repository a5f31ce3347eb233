n = TypeVar("n")
m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(A: T.Buffer((n, m,), "float32"), X: T.Buffer((n, m,), "float32"), Y: T.Buffer((m, n,), "float32")):
    for i, j in T.grid(n, m):
        with T.sblock("X"):
            vi, vj = T.axis.remap("SS", [i, j])
            X[vi, vj] = A[vi, vj] + 1.0
    for i, j in T.grid(m, n):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = A[vj, vi] * 2.0
