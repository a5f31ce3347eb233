@T.prim_func(s_tir=True)
def main(A: T.Buffer((14, 6,), "float32"), C: T.Buffer((10, 6,), "float32")):
    P = T.sblock_alloc_buffer((14, 6,), "float32")
    Q = T.sblock_alloc_buffer((12, 6,), "float32")
    for y, x in T.grid(14, 6):
        with T.sblock("P"):
            vy, vx = T.axis.remap("SS", [y, x])
            P[vy, vx] = A[vy, vx] * 2.0
    for y, x in T.grid(12, 6):
        with T.sblock("Q"):
            vy, vx = T.axis.remap("SS", [y, x])
            Q[vy, vx] = P[vy, vx] + P[vy + 2, vx]
    for y, x in T.grid(10, 6):
        with T.sblock("C"):
            vy, vx = T.axis.remap("SS", [y, x])
            C[vy, vx] = Q[vy, vx] + Q[vy + 1, vx] + Q[vy + 2, vx]
