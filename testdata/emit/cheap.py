@T.prim_func(s_tir=True)
def powers(X: T.Buffer((9,), "float32"), Y: T.Buffer((9,), "float32")):
    for i in range(9):
        Y[i] = T.pow(X[i] + 1.0, 3.0) + T.pow(X[i], 2.0) + T.pow(X[i], 2.5)


@T.prim_func(s_tir=True)
def stretch(X: T.Buffer((8,), "float32"), Y: T.Buffer((16,), "float32")):
    for i in range(16):
        Y[i] = X[T.Cast("int64", T.floor(T.Cast("float32", i) * 0.5))]


@T.prim_func(s_tir=True)
def taps(X: T.Buffer((11,), "float32"), Y: T.Buffer((8,), "float32"), Z: T.Buffer((11,), "float32")):
    for i in range(8):
        for k in T.unroll(4):
            Y[i] = Y[i] + X[i + k]
    for i in range(8):
        for k in T.unroll(2):
            Z[i + k] = Z[i + k] * 0.5 + X[i]
