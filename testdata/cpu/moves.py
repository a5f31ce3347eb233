@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def split_keys(X: T.Buffer((70, 64), "float32"), K: T.Buffer((2, 32, 70), "float32")):
        for h, d, t in T.grid(2, 32, 70):
            with T.sblock("K"):
                vh, vd, vt = T.axis.remap("SSS", [h, d, t])
                K[vh, vd, vt] = X[((vh * 32 + vd) // 64 + vt) % 70, (vh * 32 + vd) % 64]

    @T.prim_func(s_tir=True)
    def join_heads(H: T.Buffer((3, 10, 16), "float32"), Y: T.Buffer((10, 48), "float32")):
        for t, c in T.grid(10, 48):
            with T.sblock("Y"):
                vt, vc = T.axis.remap("SS", [t, c])
                Y[vt, vc] = H[vc // 16, (vc // 48 + vt) % 10, vc % 16]

    @T.prim_func(s_tir=True)
    def flatten(X: T.Buffer((5, 12, 6), "float32"), Y: T.Buffer((5, 72), "float32")):
        for c, i in T.grid(5, 72):
            with T.sblock("Y"):
                vc, vi = T.axis.remap("SS", [c, i])
                Y[vc, vi] = X[vc, vi // 6, vi % 6] + T.float32(1)

    @T.prim_func(s_tir=True)
    def channels_first(X: T.Buffer((12, 16, 20), "float32"), Y: T.Buffer((20, 12, 16), "float32")):
        for c, y, x in T.grid(20, 12, 16):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = X[vy, vx, vc]

    @T.prim_func(s_tir=True)
    def stretch(X: T.Buffer((12, 20), "float32"), Y: T.Buffer((12, 30), "float32")):
        for c, x in T.grid(12, 30):
            with T.sblock("Y"):
                vc, vx = T.axis.remap("SS", [c, x])
                Y[vc, vx] = X[vc, T.max(T.min(T.Cast("int32", T.Cast("float32", vx) / T.float32(1.5)), 19), 0)]

    @T.prim_func(s_tir=True)
    def turn(a: T.handle, b: T.handle):
        n = T.int32()
        X = T.match_buffer(a, (n, 32), "float32")
        Y = T.match_buffer(b, (32, n), "float32")
        for c, t in T.grid(32, n):
            with T.sblock("Y"):
                vc, vt = T.axis.remap("SS", [c, t])
                Y[vc, vt] = X[vt, vc]
