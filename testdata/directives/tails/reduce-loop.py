@T.prim_func(s_tir=True)
def main(A: T.Buffer((7, 10,), "float32"), B: T.Buffer((10, 6,), "float32"), C: T.Buffer((7, 6,), "float32")):
    P = T.sblock_alloc_buffer((7, 6,), "float32")
    for i, j, k in T.grid(7, 6, 10):
        with T.sblock("P"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                P[vi, vj] = 0.0
            P[vi, vj] = P[vi, vj] + A[vi, vk] * B[vk, vj]
    for i, j in T.grid(7, 6):
        with T.sblock("C"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = T.max(P[vi, vj], 0.0)
