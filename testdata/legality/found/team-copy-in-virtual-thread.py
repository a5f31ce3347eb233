@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 4), "int32"), B1: T.Buffer((4, 4), "int32")):
    for i0 in range(4):
        for i1 in range(4):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(4, i1)
                B1[v0, v1] = A0[v0, v1] + 1
