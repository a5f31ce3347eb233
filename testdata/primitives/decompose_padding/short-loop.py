@T.prim_func(s_tir=True)
def main(A: T.Buffer((6,), "float32"), P: T.Buffer((8,), "float32")):
    for i in range(7):
        with T.sblock("P"):
            vi = T.axis.spatial(8, i)
            P[vi] = T.if_then_else(1 <= vi and vi < 7, A[vi - 1], 0.0)
