@T.prim_func(s_tir=True)
def main(A: T.Buffer((15, 13,), "float32"), C: T.Buffer((13, 11,), "float32")):
    P = T.sblock_alloc_buffer((15, 11,), "float32")
    for y, x in T.grid(15, 11):
        with T.sblock("P"):
            vy, vx = T.axis.remap("SS", [y, x])
            P[vy, vx] = A[vy, vx] + A[vy, vx + 1] + A[vy, vx + 2]
    for y, x in T.grid(13, 11):
        with T.sblock("C"):
            vy, vx = T.axis.remap("SS", [y, x])
            C[vy, vx] = P[vy, vx] + P[vy + 1, vx] + P[vy + 2, vx]
