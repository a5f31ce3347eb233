@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 3), "int32"), B4: T.Buffer((4, 3), "int32")):
    B1 = T.sblock_alloc_buffer((4, 3), "int32")
    for i0 in range(4):
        for i1 in range(3):
            with T.sblock("S1"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(3, i1)
                B1[v0, v1] = A0[v0, v1] + 1
    for i0 in range(4):
        for i1 in range(3):
            with T.sblock("S2"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(3, i1)
                B1[v0, v1] = B1[v0, v1] * 2 + 1
    for i0 in range(4):
        for i1 in range(3):
            with T.sblock("S3"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.reduce(3, i1)
                with T.init():
                    B1[v0, v1] = 0
                B1[v0, v1] += 2
    for i0 in range(4):
        for i1 in range(3):
            with T.sblock("S4"):
                v0 = T.axis.spatial(4, i0)
                v1 = T.axis.spatial(3, i1)
                B4[v0, v1] = B1[v0, v1] + 1
