@T.prim_func(s_tir=True)
def main(A: T.Buffer((20,), "float32"), C: T.Buffer((16,), "float32")):
    P = T.sblock_alloc_buffer((20,), "float32")
    Q = T.sblock_alloc_buffer((18,), "float32")
    for x in range(20):
        with T.sblock("P"):
            vx = T.axis.remap("S", [x])
            P[vx] = A[vx] * 2.0
    for x in range(18):
        with T.sblock("Q"):
            vx = T.axis.remap("S", [x])
            Q[vx] = P[vx] + P[vx + 2]
    for y in range(16):
        with T.sblock("C"):
            vy = T.axis.remap("S", [y])
            C[vy] = Q[vy] + Q[vy + 2]
