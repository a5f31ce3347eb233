@T.prim_func(s_tir=True)
def main(A: T.Buffer((64, 64), "float32")):
    for i, j in T.grid(64, 63):
        with T.sblock("A"):
            vi, vj = T.axis.remap("SS", [i, j])
            A[vi, vj + 1] = A[vi, vj + 1] + A[vi, vj]
