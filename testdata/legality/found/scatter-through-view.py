@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 4), "int32"), X: T.Buffer((4,), "int32"), B: T.Buffer((4, 4), "int32")):
    for i, j in T.grid(4, 4):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[X[vi], vj] = A[vi, vj]
