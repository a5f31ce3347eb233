@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "float32"), D: T.Buffer((4, 8), "float32")):
    B = T.sblock_alloc_buffer((4, 8))
    C = T.sblock_alloc_buffer((4, 8))
    for i in range(4):
        for j in range(8):
            with T.sblock("B"):
                vj = T.axis.remap("S", [j])
                vi = T.axis.spatial(4, i)
                B[0, 7 - vj] = A[vi, vj]
        for j in range(8):
            with T.sblock("C"):
                vj = T.axis.remap("S", [j])
                vi = T.axis.spatial(4, i)
                C[vi, vj] = B[0, vj] + 1.0
    for i, j in T.grid(4, 8):
        with T.sblock("D"):
            vi, vj = T.axis.remap("SS", [i, j])
            D[vi, vj] = C[vi, vj]
