@T.prim_func(s_tir=True)
def main(A: T.Buffer((6, 4), "float32"), bias: T.Buffer((6,), "float32"), S: T.Buffer((6,), "float32")):
    for i, k in T.grid(6, 4):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = bias[vi]
            S[vi] = S[vi] + A[vi, vk]
