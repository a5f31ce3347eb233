@T.prim_func(s_tir=True)
def twice(X: T.Buffer((32, 32), "float32"), W: T.Buffer((32, 32), "float32"), Z: T.Buffer((32, 32), "float32")):
    Y = T.sblock_alloc_buffer((32, 32))
    for i, j, k in T.grid(32, 32, 32):
        with T.sblock("Y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Y[vi, vj] = 0.0
            Y[vi, vj] += X[vi, vk] * W[vk, vj]
    for i, j, k in T.grid(32, 32, 32):
        with T.sblock("Z"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Z[vi, vj] = 0.0
            Z[vi, vj] += Y[vi, vk] * W[vk, vj]
