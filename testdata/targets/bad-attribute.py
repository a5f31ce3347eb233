@T.prim_func(s_tir=True)
def fill(Y: T.Buffer((100,), "float32")):
    T.func_attr({"target": T.target({"kind": "cuda", "max_threads": 32, "host": {"kind": "llvm"}})})
    for i in range(100):
        with T.sblock("Y"):
            vi = T.axis.spatial(100, i)
            Y[vi] = T.float32(1)
