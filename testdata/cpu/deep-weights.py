@T.prim_func(s_tir=True)
def conv(X: T.Buffer((96, 6, 6), "float32"), W: T.Buffer((128, 96, 3, 3), "float32"), Y: T.Buffer((128, 4, 4), "float32")):
    T.func_attr({"layout_free_buffers": [1]})
    for f, y, x, c, r, s in T.grid(128, 4, 4, 96, 3, 3):
        with T.sblock("Y"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]


@T.prim_func(s_tir=True)
def dense(X: T.Buffer((64, 384), "float32"), W: T.Buffer((384, 384), "float32"), Y: T.Buffer((64, 384), "float32")):
    T.func_attr({"layout_free_buffers": [1]})
    for i, j, k in T.grid(64, 384, 384):
        with T.sblock("Y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Y[vi, vj] = 0.0
            Y[vi, vj] = Y[vi, vj] + X[vi, vk] * W[vk, vj]
