@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "int32"), Where: T.Buffer((), "int32")):
    B = T.sblock_alloc_buffer((8,), "int32")
    Best = T.sblock_alloc_buffer((), "int32")
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            B[vi] = A[vi] * 2
    for i in range(8):
        with T.sblock("argmax"):
            vi = T.axis.reduce(8, i)
            with T.init():
                Where[()] = -1
                Best[()] = T.min_value("int32")
            place: T.let = T.Select(Best[()] > B[vi], Where[()], vi)
            value: T.let = T.Select(Best[()] > B[vi], Best[()], B[vi])
            Where[()] = place
            Best[()] = value
