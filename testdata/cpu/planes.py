@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def gate(X: T.Buffer((6, 7, 7), "float32"), G: T.Buffer((6,), "float32"), Y: T.Buffer((6, 7, 7), "float32")):
        for c, y, x in T.grid(6, 7, 7):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = X[vc, vy, vx] * G[vc]

    @T.prim_func(s_tir=True)
    def tint(X: T.Buffer((6, 7, 3), "float32"), G: T.Buffer((3,), "float32"), Y: T.Buffer((6, 7, 3), "float32")):
        for y, x, c in T.grid(6, 7, 3):
            with T.sblock("Y"):
                vy, vx, vc = T.axis.remap("SSS", [y, x, c])
                Y[vy, vx, vc] = X[vy, vx, vc] * G[vc]

    @T.prim_func(s_tir=True)
    def total(X: T.Buffer((6, 6, 6), "float32"), S: T.Buffer((6,), "float32")):
        for c, y, x in T.grid(6, 6, 6):
            with T.sblock("S"):
                vc, vy, vx = T.axis.remap("SRR", [c, y, x])
                with T.init():
                    S[vc] = T.float32(0)
                S[vc] = S[vc] + X[vc, vy, vx]

    @T.prim_func(s_tir=True)
    def blur(X: T.Buffer((4, 8, 8), "float32"), Y: T.Buffer((4, 6, 6), "float32")):
        S = T.sblock_alloc_buffer((4, 6, 6))
        for c, y, x, i, j in T.grid(4, 6, 6, 3, 3):
            with T.sblock("S"):
                vc, vy, vx, vi, vj = T.axis.remap("SSSRR", [c, y, x, i, j])
                with T.init():
                    S[vc, vy, vx] = T.float32(0)
                S[vc, vy, vx] = S[vc, vy, vx] + X[vc, vy + vi, vx + vj]
        for c, y, x in T.grid(4, 6, 6):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = T.sigmoid(S[vc, vy, vx])

    @T.prim_func(s_tir=True)
    def fade(X: T.Buffer((6, 7, 7), "float32"), Y: T.Buffer((6, 7, 7), "float32")):
        for c, y, x in T.grid(6, 7, 7):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = X[vc, vy, vx] * T.Cast("float32", vy)
