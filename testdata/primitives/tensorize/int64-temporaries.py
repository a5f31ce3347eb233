@T.prim_func(s_tir=True)
def main(A: T.Buffer((T.int64(4),), "int8"), B: T.Buffer((T.int64(4), T.int64(4)), "int8"), C: T.Buffer((T.int64(4),), "int32")):
    for i, k in T.grid(T.int64(4), T.int64(4)):
        with T.sblock("C"):
            vi, vk = T.axis.remap("SR", [i, k])
            C[vi] = C[vi] + T.Cast("int32", A[vk]) * T.Cast("int32", B[vi, vk])
