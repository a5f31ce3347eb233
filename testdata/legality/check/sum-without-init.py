@T.prim_func(s_tir=True)
def main(X: T.Buffer((5,), "int32"), Y: T.Buffer((), "int32")):
    Total = T.sblock_alloc_buffer((), "int32")
    for k in range(5):
        with T.sblock("add"):
            vk = T.axis.reduce(5, k)
            Total[()] = Total[()] + X[vk]
    Y[()] = Total[()]
