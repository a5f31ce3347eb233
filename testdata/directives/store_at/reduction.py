@T.prim_func(s_tir=True)
def main(A: T.Buffer((18, 5,), "float32"), C: T.Buffer((16,), "float32")):
    P = T.sblock_alloc_buffer((18,), "float32")
    for x, k in T.grid(18, 5):
        with T.sblock("P"):
            vx, vk = T.axis.remap("SR", [x, k])
            with T.init():
                P[vx] = 0.0
            P[vx] = P[vx] + A[vx, vk]
    for y in range(16):
        with T.sblock("C"):
            vy = T.axis.remap("S", [y])
            C[vy] = P[vy] + P[vy + 2]
