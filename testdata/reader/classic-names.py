@T.prim_func
def tile(A: T.Buffer((8, 8), "e4m3_float8"), C: T.Buffer((8, 8), "float16")):
    with T.block("root"):
        T.reads(A[0:8, 0:8])
        T.writes(C[0:8, 0:8])
        T.make_filled_simdgroup_matrix(C.data, 0, T.float32(0), 8, 8)
        T.simdgroup_load(C.data, 0, A.data, 8, 8, 8, False)
        T.evaluate(T.mma_fill(8, C.data, 0, dtype="float16"))
        C[0, 0] = T.e5m2_float8(1)
