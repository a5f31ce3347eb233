@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 6)), B: T.Buffer((6, 10)), D: T.Buffer((8, 10))):
    C = T.sblock_alloc_buffer((8, 10))
    for i, j, k in T.grid(8, 10, 6):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = 0
            C[vi, vj] += A[vi, vk] * B[vk, vj]
    for i, j in T.grid(8, 10):
        with T.sblock("D"):
            vi, vj = T.axis.remap("SS", [i, j])
            D[vi, vj] = T.max(C[vi, vj], 0)
