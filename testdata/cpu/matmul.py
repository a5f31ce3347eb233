@T.prim_func(s_tir=True)
def main(A: T.Buffer((48, 64), "float32"), W: T.Buffer((64, 64), "float32"), bias: T.Buffer((64,), "float32"), D: T.Buffer((48, 64), "float32")):
    C = T.sblock_alloc_buffer((48, 64), "float32")
    for i, j, k in T.grid(48, 64, 64):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = 0.0
            C[vi, vj] = C[vi, vj] + A[vi, vk] * W[vj, vk]
    for i, j in T.grid(48, 64):
        with T.sblock("D"):
            vi, vj = T.axis.remap("SS", [i, j])
            D[vi, vj] = T.max(C[vi, vj] + bias[vj], 0.0)
