@T.prim_func(s_tir=True)
def pad(A: T.Buffer((6,), "int8"), P: T.Buffer((6,), "int8")):
    for i in range(6):
        with T.sblock("P"):
            vi = T.axis.spatial(6, i)
            P[vi] = T.if_then_else(vi < 6, A[vi], T.int8(0))
