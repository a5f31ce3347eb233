@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 3), "float32"), C: T.Buffer((8,), "float32")):
    B = T.sblock_alloc_buffer((8,))
    for i, k in T.grid(8, 3):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SR", [i, k])
            T.where(k < 2)
            with T.init():
                B[vi] = 0.0
            B[vi] += A[vi, vk]
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi] + 1.0
