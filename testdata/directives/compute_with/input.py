@T.prim_func(s_tir=True)
def main(A: T.Buffer((12, 9,), "float32"), X: T.Buffer((8, 9,), "float32"), Y: T.Buffer((12, 5,), "float32")):
    for i, j in T.grid(8, 9):
        with T.sblock("X"):
            vi, vj = T.axis.remap("SS", [i, j])
            X[vi, vj] = A[vi, vj] + 1.0
    for i, j in T.grid(12, 5):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = A[vi, vj] * 2.0
