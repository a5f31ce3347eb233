@T.prim_func(s_tir=True)
def main(A: T.Buffer((14, 12,), "float32"), C: T.Buffer((12, 10,), "float32")):
    P = T.sblock_alloc_buffer((14, 12,), "float32")
    for y, x in T.grid(14, 12):
        with T.sblock("P"):
            vy, vx = T.axis.remap("SS", [y, x])
            P[vy, vx] = A[vy, vx] * 2.0
    for y, x in T.grid(12, 10):
        with T.sblock("C"):
            vy, vx = T.axis.remap("SS", [y, x])
            C[vy, vx] = P[vy, vx] + P[vy + 1, vx + 2] + P[vy + 2, vx + 1]
