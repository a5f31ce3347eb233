n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def prime_width(X: T.Buffer((4, 17, 17), "float32"), W: T.Buffer((24, 4, 3, 3), "float32"), Y: T.Buffer((24, 17, 17), "float32")):
        P = T.sblock_alloc_buffer((4, 19, 19), "float32")
        for c, y, x in T.grid(4, 19, 19):
            with T.sblock("P"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 18 and 1 <= vx and vx < 18, X[vc, vy - 1, vx - 1], 0.0)
        for f, y, x, c, r, s in T.grid(24, 17, 17, 4, 3, 3):
            with T.sblock("Y"):
                vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
                with T.init():
                    Y[vf, vy, vx] = 0.0
                Y[vf, vy, vx] = Y[vf, vy, vx] + P[vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]

    @T.prim_func(s_tir=True)
    def channels_last(X: T.Buffer((9, 9, 3), "float32"), W: T.Buffer((3, 3, 3, 20), "float32"), Y: T.Buffer((4, 4, 20), "float32")):
        for y, x, f, r, s, c in T.grid(4, 4, 20, 3, 3, 3):
            with T.sblock("Y"):
                vy, vx, vf, vr, vs, vc = T.axis.remap("SSSRRR", [y, x, f, r, s, c])
                with T.init():
                    Y[vy, vx, vf] = 0.0
                Y[vy, vx, vf] = Y[vy, vx, vf] + X[vy * 2 + vr, vx * 2 + vs, vc] * W[vr, vs, vc, vf]

    @T.prim_func(s_tir=True)
    def grouped(X: T.Buffer((6, 8, 8), "float32"), W: T.Buffer((16, 3, 3, 3), "float32"), Y: T.Buffer((16, 6, 6), "float32")):
        for f, y, x, c, r, s in T.grid(16, 6, 6, 3, 3, 3):
            with T.sblock("Y"):
                vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
                with T.init():
                    Y[vf, vy, vx] = 0.0
                Y[vf, vy, vx] = Y[vf, vy, vx] + X[vf // 8 * 3 + vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]

    @T.prim_func(s_tir=True)
    def few_filters(X: T.Buffer((4, 6, 34), "float32"), W: T.Buffer((3, 4, 3, 3), "float32"), Y: T.Buffer((3, 4, 32), "float32")):
        for f, y, x, c, r, s in T.grid(3, 4, 32, 4, 3, 3):
            with T.sblock("Y"):
                vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
                with T.init():
                    Y[vf, vy, vx] = 0.0
                Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]

    @T.prim_func(s_tir=True)
    def symbolic_batch(X: T.Buffer((n, 2, 15), "float32"), W: T.Buffer((16, 2, 3), "float32"), Y: T.Buffer((n, 16, 13), "float32")):
        for b, f, x, c, s in T.grid(n, 16, 13, 2, 3):
            with T.sblock("Y"):
                vb, vf, vx, vc, vs = T.axis.remap("SSSRR", [b, f, x, c, s])
                with T.init():
                    Y[vb, vf, vx] = 0.0
                Y[vb, vf, vx] = Y[vb, vf, vx] + X[vb, vc, vx + vs] * W[vf, vc, vs]
