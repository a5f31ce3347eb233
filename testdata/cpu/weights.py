@T.prim_func(s_tir=True)
def dense(X: T.Buffer((24, 256), "float32"), W: T.Buffer((380, 256), "float32"), Y: T.Buffer((24, 380), "float32")):
    T.func_attr({"layout_free_buffers": [1]})
    for i, j, k in T.grid(24, 380, 256):
        with T.sblock("Y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Y[vi, vj] = T.float32(0)
            Y[vi, vj] = Y[vi, vj] + X[vi, vk] * W[vj, vk]
