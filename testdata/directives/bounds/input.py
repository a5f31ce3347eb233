@T.prim_func(s_tir=True)
def main(A: T.Buffer((24, 12,), "float32"), C: T.Buffer((8, 6,), "float32")):
    P = T.sblock_alloc_buffer((24, 12,), "float32")
    for y, x in T.grid(24, 12):
        with T.sblock("P"):
            vy, vx = T.axis.remap("SS", [y, x])
            P[vy, vx] = A[vy, vx] * 2.0
    for y, x in T.grid(8, 6):
        with T.sblock("C"):
            vy, vx = T.axis.remap("SS", [y, x])
            C[vy, vx] = P[vy + 3, vx + 1] + P[vy + 5, vx + 2]
