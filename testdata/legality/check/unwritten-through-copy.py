@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "float32"), Short: T.Buffer((6,), "float32"), Long: T.Buffer((8,), "float32")):
    Part = T.sblock_alloc_buffer((8,))
    Copy = T.sblock_alloc_buffer((8,))
    Other = T.sblock_alloc_buffer((8,))
    for i in range(6):
        with T.sblock("part"):
            v = T.axis.spatial(8, i)
            Part[v] = A[v]
    for i in range(8):
        with T.sblock("harmless"):
            v = T.axis.spatial(8, i)
            Copy[v] = Part[v]
    for i in range(8):
        with T.sblock("harmful"):
            v = T.axis.spatial(8, i)
            Other[v] = Part[v]
    for i in range(6):
        with T.sblock("short"):
            v = T.axis.spatial(6, i)
            Short[v] = Copy[v]
    for i in range(8):
        with T.sblock("long"):
            v = T.axis.spatial(8, i)
            Long[v] = Other[v]
