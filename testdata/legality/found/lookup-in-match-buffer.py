@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 4), "int32"), X: T.Buffer((4,), "int32"), B: T.Buffer((4, 4), "int32")):
    for i in range(4):
        with T.sblock("row"):
            v = T.axis.spatial(4, i)
            T.reads(A[X[v], 0:4], X[v])
            T.writes(B[v, 0:4])
            Row = T.match_buffer(A[X[v], 0:4], (4,), "int32", offset_factor=1)
            for j in range(4):
                B[v, j] = Row[j]
