@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 4), "float32"), C: T.Buffer((8,), "float32")):
    flat = T.decl_buffer((8,), "float32", data=A.data)
    for i, j in T.grid(2, 4):
        with T.sblock("A"):
            vi, vj = T.axis.remap("SS", [i, j])
            A[vi, vj] = A[vi, vj] * T.float32(2)
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.spatial(8, i)
            C[vi] = flat[vi] + T.float32(1)
