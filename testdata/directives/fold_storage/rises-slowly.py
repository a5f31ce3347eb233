@T.prim_func(s_tir=True)
def main(A: T.Buffer((10,), "float32"), C: T.Buffer((16,), "float32")):
    P = T.sblock_alloc_buffer((10,), "float32")
    for x in range(10):
        with T.sblock("P"):
            vx = T.axis.remap("S", [x])
            P[vx] = A[vx] * 2.0
    for y in range(16):
        with T.sblock("C"):
            vy = T.axis.remap("S", [y])
            C[vy] = P[vy // 2] + P[vy // 2 + 1]
