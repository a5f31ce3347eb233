@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 8,), "float32"), C: T.Buffer((6,), "float32")):
    P = T.sblock_alloc_buffer((8,), "float32")
    for y in range(6):
        for a, k in T.grid(3, 8):
            with T.sblock("P"):
                vx = T.axis.spatial(8, y + a)
                vk = T.axis.reduce(8, k)
                T.where(k <= y + a)
                with T.init():
                    P[vx] = 0.0
                P[vx] = P[vx] + A[vx, vk]
        with T.sblock("C"):
            vy = T.axis.spatial(6, y)
            C[vy] = P[vy] + P[vy + 2]
