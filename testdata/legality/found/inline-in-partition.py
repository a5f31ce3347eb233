@T.prim_func(s_tir=True)
def main(A0: T.Buffer((4, 8, 4), "int32"), B4: T.Buffer((8, 8, 4), "int32")):
    B1 = T.sblock_alloc_buffer((4, 8, 4), "int32")
    B2 = T.sblock_alloc_buffer((4, 8, 4), "int32")
    B3 = T.sblock_alloc_buffer((4, 8, 4), "int32")
    for i0 in range(4):
        for i1 in range(8):
            for i2 in range(4):
                with T.sblock("S1"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(8, i1)
                    v2 = T.axis.spatial(4, i2)
                    B1[v0, v1, v2] = A0[v0, v1, v2] + 1
    for i0 in range(4):
        for i1 in range(8):
            for i2 in range(4):
                with T.sblock("S2"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(8, i1)
                    v2 = T.axis.spatial(4, i2)
                    B2[v0, v1, v2] = B1[v0, v1, v2] + 1
    for i0 in range(4):
        for i1 in range(8):
            for i2 in range(4):
                with T.sblock("S3"):
                    v0 = T.axis.spatial(4, i0)
                    v1 = T.axis.spatial(8, i1)
                    v2 = T.axis.spatial(4, i2)
                    B3[v0, v1, v2] = B2[v0, v1, v2] + 1
    for again in range(2):
        for i0 in range(8):
            for i1 in range(8):
                for i2 in range(4):
                    with T.sblock("S4"):
                        v0 = T.axis.spatial(8, i0)
                        v1 = T.axis.spatial(8, i1)
                        v2 = T.axis.spatial(4, i2)
                        B4[v0, v1, v2] = B3[v0 // 2, v1, v2]
