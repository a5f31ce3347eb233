@T.prim_func(s_tir=True)
def main(A: T.Buffer((3, 8, 5,), "float32"), C: T.Buffer((3, 6, 5,), "float32")):
    P = T.sblock_alloc_buffer((3, 8, 5,), "float32")
    for c, y, x in T.grid(3, 8, 5):
        with T.sblock("P"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = A[vc, vy, vx] * 2.0
    for c, y, x in T.grid(3, 6, 5):
        with T.sblock("C"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            C[vc, vy, vx] = P[vc, vy, vx] + P[vc, vy + 2, vx]
