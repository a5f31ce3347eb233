@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 16), "float32"), B: T.Buffer((16, 4), "float32"), C: T.Buffer((8, 4), "float32")):
    for i, j in T.grid(8, 4):
        total: T.float32 = T.float32(0)
        for k in range(16):
            total += A[i, k] * B[k, j]
        C[i, j] = T.max(total, T.float32(0))
