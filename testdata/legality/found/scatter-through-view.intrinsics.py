@T.prim_func(s_tir=True)
def copy_int32_desc(X: T.Buffer((4,), "int32", offset_factor=1), Y: T.Buffer((4,), "int32", offset_factor=1)):
    for i in range(4):
        with T.sblock("Y"):
            v = T.axis.remap("S", [i])
            Y[v] = X[v]
@T.prim_func(s_tir=True)
def copy_int32_impl(X: T.Buffer((4,), "int32", offset_factor=1), Y: T.Buffer((4,), "int32", offset_factor=1)):
    with T.sblock("root"):
        T.reads(X[0:4])
        T.writes(Y[0:4])
        for i in range(4):
            v: T.let = 3 - i
            Y[v] = X[v]
