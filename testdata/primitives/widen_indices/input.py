n = TypeVar("n")


@T.prim_func(s_tir=True)
def main(A: T.Buffer((n, 8), "int32"), B: T.Buffer((n, 8), "int32")):
    for i, j in T.grid(n, 8):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, 7 - vj] + vj
