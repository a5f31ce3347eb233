@T.prim_func(s_tir=True)
def main(A: T.Buffer((64,), "int32"), C: T.Buffer((4, 4), "int32")):
    B = T.sblock_alloc_buffer((4, 4, 4), "int32")
    for i in range(16):
        B[i // 4 % 1073741824, i // 4 % 1073741824, i % 4] = A[i]
    for i, j in T.grid(4, 4):
        C[i, j] = B[0, 0, j]
