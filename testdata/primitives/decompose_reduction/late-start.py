@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 10), "float32"), S: T.Buffer((4,), "float32")):
    for i, k in T.grid(4, 8):
        with T.sblock("S"):
            vi = T.axis.spatial(4, i)
            vk = T.axis.reduce(10, k + 2)
            with T.init():
                S[vi] = 0.0
            S[vi] = S[vi] + A[vi, vk]
