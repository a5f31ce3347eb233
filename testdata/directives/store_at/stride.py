@T.prim_func(s_tir=True)
def main(A: T.Buffer((19,), "float32"), C: T.Buffer((9,), "float32")):
    P = T.sblock_alloc_buffer((19,), "float32")
    for x in range(19):
        with T.sblock("P"):
            vx = T.axis.remap("S", [x])
            P[vx] = A[vx] * 2.0
    for y in range(9):
        with T.sblock("C"):
            vy = T.axis.remap("S", [y])
            C[vy] = P[2 * vy] + P[2 * vy + 1] + P[2 * vy + 2]
