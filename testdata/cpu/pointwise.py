@T.prim_func(s_tir=True)
def small_image(X: T.Buffer((12, 7, 7), "float32"), W: T.Buffer((32, 12), "float32"), Y: T.Buffer((32, 7, 7), "float32")):
    S = T.sblock_alloc_buffer((32, 7, 7))
    for f, y, x, c in T.grid(32, 7, 7, 12):
        with T.sblock("S"):
            vf, vy, vx, vc = T.axis.remap("SSSR", [f, y, x, c])
            with T.init():
                S[vf, vy, vx] = 0.0
            S[vf, vy, vx] = S[vf, vy, vx] + X[vc, vy, vx] * W[vf, vc]
    for f, y, x in T.grid(32, 7, 7):
        with T.sblock("Y"):
            vf, vy, vx = T.axis.remap("SSS", [f, y, x])
            Y[vf, vy, vx] = T.sigmoid(S[vf, vy, vx])


@T.prim_func(s_tir=True)
def strided(X: T.Buffer((8, 12, 20), "float32"), W: T.Buffer((12, 8, 1, 1), "float32"), Y: T.Buffer((12, 6, 10), "float32")):
    for f, y, x, c, r, s in T.grid(12, 6, 10, 8, 1, 1):
        with T.sblock("Y"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy * 2 + vr, vx * 2 + vs] * W[vf, vc, vr, vs]


@T.prim_func(s_tir=True)
def windowed(X: T.Buffer((8, 6, 8), "float32"), W: T.Buffer((16, 8, 3), "float32"), Y: T.Buffer((16, 6, 6), "float32")):
    for f, y, x, c, s in T.grid(16, 6, 6, 8, 3):
        with T.sblock("Y"):
            vf, vy, vx, vc, vs = T.axis.remap("SSSRR", [f, y, x, c, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy, vx + vs] * W[vf, vc, vs]
