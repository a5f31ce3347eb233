@T.prim_func(s_tir=True)
def rows(a: T.handle, b: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (T.int64(4), n), "float32")
    B = T.match_buffer(b, (T.int64(4),), "float32")
    for i, k in T.grid(T.int64(4), n):
        with T.sblock("sum"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                B[vi] = T.float32(0)
            B[vi] += T.exp(A[vi, vk])
