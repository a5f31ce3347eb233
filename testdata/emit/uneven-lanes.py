@T.prim_func(s_tir=True)
def main(A: T.Buffer((T.int64(12),), "float32"), B: T.Buffer((T.int64(24),), "float32"), C: T.Buffer((T.int64(8),), "float32")):
    for i in range(T.int64(24)):
        B[i] = A[i // T.int64(2)]
    for i in range(T.int64(8)):
        C[i] = A[i] / T.Cast("float32", T.min(i + T.int64(1), T.int64(3)))
