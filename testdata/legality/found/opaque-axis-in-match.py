@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "int32")):
    for i, j in T.grid(4, 2):
        with T.sblock("A"):
            vi = T.axis.opaque(4, i)
            vj = T.axis.spatial(2, j)
            X = T.match_buffer(A[vi, vj * 4:vj * 4 + 4], (4,), "int32", offset_factor=1)
            for k in range(4):
                X[k] = k
