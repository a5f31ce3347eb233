@T.prim_func(s_tir=True)
def main(A: T.Buffer((12,), "float32"), X: T.Buffer((12,), "float32"), Y: T.Buffer((12,), "float32")):
    for i in range(2, 10):
        with T.sblock("X"):
            v = T.axis.spatial(12, i)
            X[v] = A[v] + 1.0
    for i in range(12):
        with T.sblock("Y"):
            vi = T.axis.remap("S", [i])
            Y[vi] = A[vi] * 2.0
