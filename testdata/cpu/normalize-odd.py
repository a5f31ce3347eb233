@T.prim_func(s_tir=True)
def main(X: T.Buffer((256, 77), "float32"), Y: T.Buffer((256, 77), "float32")):
    S = T.sblock_alloc_buffer((256,), "float32")
    for i, k in T.grid(256, 77):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = 0.0
            S[vi] = S[vi] + X[vi, vk] * X[vi, vk]
    for i, j in T.grid(256, 77):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = X[vi, vj] * T.rsqrt(S[vi] + 1.0)
