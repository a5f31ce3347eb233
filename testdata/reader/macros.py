SHAPE = (4, 4)


@T.inline
def accumulate(Out, value, scale=2):
    for i in range(SHAPE[0]):
        Out[i] += value * scale


@T.prim_func(s_tir=True)
def macros(A: T.Buffer(SHAPE, "int32"), B: T.Buffer(SHAPE[:1], "int32")):
    for i in range(4):
        corner = T.meta_var(A[[3 - i for _ in range(2)]])
        accumulate(B, corner)
        accumulate(B, i, scale=5)
