@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 16), "int32"), B: T.Buffer((8, 16), "int32")):
    for i in range(8):
        total: T.int32 = 0
        for j in range(16):
            total += A[i, j]
            B[i, j] = total
