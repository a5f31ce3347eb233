@T.prim_func(s_tir=True)
def main(A: T.Buffer((18,), "float32"), W: T.Buffer((3,), "float32"), C: T.Buffer((16,), "float32")):
    P = T.sblock_alloc_buffer((18,), "float32")
    for x in range(18):
        with T.sblock("P"):
            vx = T.axis.remap("S", [x])
            P[vx] = A[vx] * 2.0
    for y, k in T.grid(16, 3):
        with T.sblock("C"):
            vy, vk = T.axis.remap("SR", [y, k])
            with T.init():
                C[vy] = 0.0
            C[vy] = C[vy] + P[15 - vy + vk] * W[vk]
