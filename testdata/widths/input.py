@T.prim_func(s_tir=True)
def main(A: T.Buffer((T.int64(6), T.int64(4)), "int32"), C: T.Buffer((T.int64(6), T.int64(4)), "int32"), S: T.Buffer((1,), "int32")):
    B = T.sblock_alloc_buffer((T.int64(6), T.int64(4)), "int32")
    for i in range(6):
        for j in range(4):
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vi, vj] = A[5 - vi, vj] + A[5 - vi, 3 - vj]
        for j in range(4):
            with T.sblock("C"):
                vi, vj = T.axis.remap("SS", [i, j])
                C[vi, vj] = C[vi, vj] + B[vi, vj]
    with T.sblock("S"):
        S[0] = 1
