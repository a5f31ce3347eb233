@T.prim_func(s_tir=True)
def moved(W: T.Buffer((4,), "int32"), Q: T.Buffer((64,), "int32"), Y: T.Buffer((4, 3, 16), "int32")):
    for i in T.parallel(4):
        for j in range(3):
            for half in T.unroll(2):
                for lane in T.vectorized(8):
                    Y[i, j, half * 8 + lane] = (Q[lane * 8 + j] >> half) * W[i]


# A load under a condition, and one of a buffer that the loop writes.
@T.prim_func(s_tir=True)
def kept(W: T.Buffer((2,), "int32"), X: T.Buffer((4, 3), "int32"), Y: T.Buffer((4, 3), "int32")):
    for i in T.parallel(4):
        for j in range(3):
            Y[i, j] = T.if_then_else(X[i, j] > 0, W[i], 0) + Y[i, 1]
