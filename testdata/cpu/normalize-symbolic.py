@T.prim_func(s_tir=True)
def main(n: T.int32, A: T.Buffer((64, n), "float32"), O: T.Buffer((64, n), "float32")):
    T.func_attr({"tirx.noalias": True})
    M = T.sblock_alloc_buffer((64,))
    E = T.sblock_alloc_buffer((64, n))
    S = T.sblock_alloc_buffer((64,))
    for i, k in T.grid(64, n):
        with T.sblock("M"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                M[vi] = T.min_value("float32")
            M[vi] = T.max(M[vi], A[vi, vk])
    for i, j in T.grid(64, n):
        with T.sblock("E"):
            vi, vj = T.axis.remap("SS", [i, j])
            E[vi, vj] = T.exp(A[vi, vj] - M[vi])
    for i, k in T.grid(64, n):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = T.float32(0)
            S[vi] = S[vi] + E[vi, vk]
    for i, j in T.grid(64, n):
        with T.sblock("O"):
            vi, vj = T.axis.remap("SS", [i, j])
            O[vi, vj] = E[vi, vj] / S[vi]
