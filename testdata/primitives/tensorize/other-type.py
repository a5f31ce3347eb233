@T.prim_func(s_tir=True)
def main(X: T.Buffer((4,), "uint8"), W: T.Buffer((4, 4), "int8"), Y: T.Buffer((4,), "int32")):
    for i, k in T.grid(4, 4):
        with T.sblock("Y"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Y[vi] = 0
            Y[vi] = Y[vi] + T.Cast("int32", X[vk]) * T.Cast("int32", W[vi, vk])
