@T.prim_func(s_tir=True)
def main(A: T.Buffer((6, 4), "float32"), X: T.Buffer((4,), "int32"), B: T.Buffer((6,), "float32")):
    picked = T.sblock_alloc_buffer((6, 4))
    for i in range(6):
        with T.sblock("row"):
            vi = T.axis.spatial(6, i)
            row = T.match_buffer(A[vi, 0:4], (4,), offset_factor=1)
            for j in range(4):
                with T.sblock("pick"):
                    vj = T.axis.spatial(4, j)
                    x: T.float32 = row[X[vj] % 4]
                    x = x * x
                    picked[vi, vj] = x
    for i, k in T.grid(6, 5):
        with T.sblock("B"):
            vi = T.axis.spatial(6, i)
            vk = T.axis.reduce(4, k)
            T.where(k < 4)
            with T.init():
                B[vi] = 0.0
            B[vi] = B[vi] + picked[vi, vk]
