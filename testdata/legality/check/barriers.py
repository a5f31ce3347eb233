@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 64), "float32"), B: T.Buffer((8, 64), "float32")):
    total = T.sblock_alloc_buffer((8,))
    for i, k in T.grid(8, 64):
        with T.sblock("total"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                total[vi] = 0.0
            total[vi] = total[vi] + A[vi, vk]
    for i, j in T.grid(8, 64):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] / total[vi]
