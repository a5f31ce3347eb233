@T.prim_func(s_tir=True)
def main(A: T.Buffer((3, 6), "float32"), S: T.Buffer((3,), "float32")):
    B = T.sblock_alloc_buffer((3, 6))
    for i, k in T.grid(3, 6):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SS", [i, k])
            B[vi, vk] = A[vi, vk] * 2.0
    for i, k in T.grid(3, 6):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = 0.0
            S[vi] = S[vi] + B[vi, vk]
