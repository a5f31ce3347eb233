@T.prim_func(s_tir=True)
def main(X: T.Buffer((12,), "int32"), A: T.Buffer((12,), "float32"), H: T.Buffer((4,), "float32")):
    for i in range(4):
        with T.sblock("clear"):
            vi = T.axis.remap("S", [i])
            H[vi] = 0.0
    for i in range(12):
        with T.sblock("count"):
            vi = T.axis.remap("S", [i])
            H[X[vi]] = H[X[vi]] + A[vi]
