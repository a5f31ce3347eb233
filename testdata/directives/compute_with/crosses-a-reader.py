@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), X: T.Buffer((8,), "float32"), Y: T.Buffer((8,), "float32"), Z: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("X"):
            vi = T.axis.remap("S", [i])
            X[vi] = A[vi] + 1.0
    for i in range(8):
        with T.sblock("Z"):
            vi = T.axis.remap("S", [i])
            Z[vi] = X[vi] * 3.0
    for i in range(8):
        with T.sblock("Y"):
            vi = T.axis.remap("S", [i])
            Y[vi] = A[vi] * 2.0
