@T.prim_func(s_tir=True)
def halves(A: T.Buffer(("m", 128), "float16"), W: T.Buffer((128, 128), "float16"), C: T.Buffer(("m", 128), "float16")):
    m = T.int64()
    for i, j, k in T.grid(m, 128, 128):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float16(0)
            C[vi, vj] = C[vi, vj] + A[vi, vk] * W[vj, vk]


@T.prim_func(s_tir=True)
def bytes(A: T.Buffer((128, 128), "int8"), W: T.Buffer((128, 128), "int8"), C: T.Buffer((128, 128), "int32")):
    for i, j, k in T.grid(128, 128, 128):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = 0
            C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", W[vj, vk])
