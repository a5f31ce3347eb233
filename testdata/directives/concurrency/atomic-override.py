@T.prim_func(s_tir=True)
def main(A: T.Buffer((9,), "float32"), C: T.Buffer((10,), "float32")):
    for i in range(9):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi + 1] = C[vi] + A[vi]
