@T.prim_func(s_tir=True)
def main(B: T.Buffer((5, 5), "float32")):
    for i, j in T.grid(4, 4):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi + 1, vj] = B[vi, vj + 1] * 0.5
