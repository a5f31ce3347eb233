@T.prim_func
def scale(a: T.handle, b: T.handle):
    T.func_attr({"global_symbol": "scale_rows", "tir.noalias": T.bool(True)})
    n = T.int64(is_size_var=True)
    A = T.match_buffer(a, (n, 4))
    B = T.match_buffer(b, (n, 4))
    Half = T.alloc_buffer((n, 4))
    for i in range(n):
        with T.block("half"):
            vi = T.axis.spatial(n, i)
            T.block_attr({"note": "a vector"})
            row: T.float32x4 = A[vi, 0:4]
            Half[vi, 0:4] = row * 0.5
    for i, j in T.grid(n, 4):
        with T.block("copy"):
            vi, vj = T.axis.remap("SS", [i, j])
            x = Half[vi, vj]
            B[vi, vj] = x
