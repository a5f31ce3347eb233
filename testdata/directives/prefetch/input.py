@T.prim_func(s_tir=True)
def main(A: T.Buffer((6, 40,), "float32"), B: T.Buffer((40, 6,), "float32"), C: T.Buffer((6, 40,), "float32")):
    for i, j in T.grid(6, 40):
        with T.sblock("C"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = A[vi, vj] + B[vj, vi]
