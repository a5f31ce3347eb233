@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 6), "float32"), C: T.Buffer((4,), "float32")):
    B = T.sblock_alloc_buffer((4,))
    for i, k in T.grid(4, 6):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                B[vi] = 0.0
            B[vi] += A[vi, vk]
    for i in range(4):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi] + 1.0
