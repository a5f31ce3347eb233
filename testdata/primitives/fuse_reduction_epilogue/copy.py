@T.prim_func(s_tir=True)
def row_max(A: T.Buffer((4, 8), "int32"), Out: T.Buffer((4,), "int32")):
    Best = T.sblock_alloc_buffer((4,), "int32")
    for i, k in T.grid(4, 8):
        with T.sblock("Best"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Best[vi] = 0
            Best[vi] = T.max(Best[vi], A[vi, vk])
    for i in range(4):
        with T.sblock("Out"):
            vi = T.axis.spatial(4, i)
            Out[vi] = Best[vi]
