@T.prim_func(s_tir=True)
def main(A: T.Buffer((9, 9), "float32")):
    for i, j in T.grid(8, 8):
        with T.sblock("A"):
            vi, vj = T.axis.remap("SS", [i, j])
            A[vi + 1, vj] = A[vi, vj + 1] * 0.5
