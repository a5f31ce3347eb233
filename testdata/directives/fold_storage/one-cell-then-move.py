@T.prim_func(s_tir=True)
def main(A: T.Buffer((6, 10,), "float32"), C: T.Buffer((10, 6,), "float32")):
    P = T.sblock_alloc_buffer((10, 6,), "float32")
    for y, x in T.grid(6, 10):
        with T.sblock("P"):
            vy, vx = T.axis.remap("SS", [y, x])
            P[vx, vy] = A[vy, vx] * 2.0
    for y, x in T.grid(10, 6):
        with T.sblock("C"):
            vy, vx = T.axis.remap("SS", [y, x])
            C[vy, vx] = P[vy, vx] + 1.0
