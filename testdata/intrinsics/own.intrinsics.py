@T.prim_func(s_tir=True)
def double4_desc(X: T.Buffer((4,), "float32", offset_factor=1), Y: T.Buffer((4,), "float32", offset_factor=1)):
    for i in range(4):
        with T.sblock("Y"):
            vi = T.axis.remap("S", [i])
            Y[vi] = X[vi] * 2.0


@T.prim_func(s_tir=True)
def double4_impl(X: T.Buffer((4,), "float32", offset_factor=1), Y: T.Buffer((4,), "float32", offset_factor=1)):
    with T.sblock("root"):
        T.reads(X[0:4])
        T.writes(Y[0:4])
        T.call_extern("int32", "double4", Y.data, Y.elem_offset, X.data, X.elem_offset)
