@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "float32"), bias: T.Buffer((4,), "float32"), D: T.Buffer((4,), "float32")):
    S = T.sblock_alloc_buffer((4,), "float32")
    for i, k in T.grid(4, 8):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = 0.0
            S[vi] = S[vi] * 0.5 + A[vi, vk]
    for i in range(4):
        with T.sblock("D"):
            vi = T.axis.remap("S", [i])
            D[vi] = S[vi] + bias[vi]
