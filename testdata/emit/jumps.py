@T.prim_func(s_tir=True)
def first(X: T.Buffer((4,), "int32"), Y: T.Buffer((4,), "int32")):
    for i in range(4):
        Y[i] = X[i]
        break
