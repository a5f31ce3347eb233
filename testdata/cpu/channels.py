n = TypeVar("n")


@T.prim_func(s_tir=True)
def short_rows(X: T.Buffer((16, 7, 7), "float32"), W: T.Buffer((16, 3, 3), "float32"), Y: T.Buffer((16, 7, 7), "float32")):
    T.func_attr({"layout_free_buffers": [1]})
    P = T.sblock_alloc_buffer((16, 9, 9))
    S = T.sblock_alloc_buffer((16, 7, 7))
    for c, y, x in T.grid(16, 9, 9):
        with T.sblock("P"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 8 and 1 <= vx and vx < 8, X[vc, vy - 1, vx - 1], 0.0)
    for c, y, x, r, s in T.grid(16, 7, 7, 3, 3):
        with T.sblock("S"):
            vc, vy, vx, vr, vs = T.axis.remap("SSSRR", [c, y, x, r, s])
            with T.init():
                S[vc, vy, vx] = 0.0
            S[vc, vy, vx] = S[vc, vy, vx] + P[vc, vy + vr, vx + vs] * W[vc, vr, vs]
    for c, y, x in T.grid(16, 7, 7):
        with T.sblock("Y"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            Y[vc, vy, vx] = T.max(S[vc, vy, vx], 0.0)


@T.prim_func(s_tir=True)
def strided(X: T.Buffer((n, 8, 21, 21), "float32"), Y: T.Buffer((n, 8, 10, 10), "float32")):
    for b, c, y, x, r, s in T.grid(n, 8, 10, 10, 3, 3):
        with T.sblock("Y"):
            vb, vc, vy, vx, vr, vs = T.axis.remap("SSSSRR", [b, c, y, x, r, s])
            with T.init():
                Y[vb, vc, vy, vx] = T.min_value("float32")
            Y[vb, vc, vy, vx] = T.max(Y[vb, vc, vy, vx], X[vb, vc, vy * 2 + vr, vx * 2 + vs])


@T.prim_func(s_tir=True)
def long_window(X: T.Buffer((8, 62), "float32"), W: T.Buffer((8, 31), "float32"), Y: T.Buffer((8, 32), "float32")):
    for c, x, s in T.grid(8, 32, 31):
        with T.sblock("Y"):
            vc, vx, vs = T.axis.remap("SSR", [c, x, s])
            with T.init():
                Y[vc, vx] = 0.0
            Y[vc, vx] = Y[vc, vx] + X[vc, vx + vs] * W[vc, vs]


@T.prim_func(s_tir=True)
def long_rows(X: T.Buffer((8, 34), "float32"), W: T.Buffer((8, 3), "float32"), Y: T.Buffer((8, 32), "float32")):
    for c, x, s in T.grid(8, 32, 3):
        with T.sblock("Y"):
            vc, vx, vs = T.axis.remap("SSR", [c, x, s])
            with T.init():
                Y[vc, vx] = 0.0
            Y[vc, vx] = Y[vc, vx] + X[vc, vx + vs] * W[vc, vs]


@T.prim_func(s_tir=True)
def no_overlap(X: T.Buffer((8, 12, 12), "float32"), Y: T.Buffer((8, 6, 6), "float32")):
    for c, y, x, r, s in T.grid(8, 6, 6, 2, 2):
        with T.sblock("Y"):
            vc, vy, vx, vr, vs = T.axis.remap("SSSRR", [c, y, x, r, s])
            with T.init():
                Y[vc, vy, vx] = 0.0
            Y[vc, vy, vx] = Y[vc, vy, vx] + X[vc, vy * 2 + vr, vx * 2 + vs]
