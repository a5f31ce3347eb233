@T.prim_func(s_tir=True)
def main(A: T.Buffer((T.int64(8),), "float32"), X: T.Buffer((T.int64(8),), "int64"), B: T.Buffer((T.int64(8),), "float32")):
    for i in T.vectorized(T.int64(8)):
        B[i] = A[X[i]]
