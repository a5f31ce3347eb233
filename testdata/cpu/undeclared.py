@T.prim_func(s_tir=True)
def main(A: T.Buffer((64, 64), "float32"), B: T.Buffer((64, 64), "float32"), Z: T.Buffer((2,), "int32")):
    for i, j in T.grid(64, 64):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            T.writes()
            B[vi, vj] = A[vj, vi]
    for i in T.unroll(2):  # a scheduled loop, so that make_stages leaves the function alone
        Z[i] = 0
