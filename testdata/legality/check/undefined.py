@T.prim_func(s_tir=True)
def stale(A: T.Buffer((8,), "float32")):
    for i in range(8):
        A[i] = T.float32(0)
    A[i] = T.float32(1)
