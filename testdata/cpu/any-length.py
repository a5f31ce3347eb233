@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def scores(n: T.int32, Q: T.Buffer((8, n, 16), "float32"), K: T.Buffer((8, n, 16), "float32"), S: T.Buffer((8, n, n), "float32")):
        for h, i, j, k in T.grid(8, n, n, 16):
            with T.sblock("S"):
                vh, vi, vj, vk = T.axis.remap("SSSR", [h, i, j, k])
                with T.init():
                    S[vh, vi, vj] = 0.0
                S[vh, vi, vj] = S[vh, vi, vj] + Q[vh, vi, vk] * K[vh, vj, vk]

    @T.prim_func(s_tir=True)
    def attend(n: T.int32, Q: T.Buffer((n, 16), "float32"), K: T.Buffer((n, 16), "float32"), Y: T.Buffer((n, 16), "float32")):
        S = T.sblock_alloc_buffer((n, n))
        M = T.sblock_alloc_buffer((n,))
        P = T.sblock_alloc_buffer((n, n))
        for i, j, k in T.grid(n, n, 16):
            with T.sblock("S"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    S[vi, vj] = 0.0
                S[vi, vj] = S[vi, vj] + Q[vi, vk] * K[vj, vk]
        for i, j in T.grid(n, n):
            with T.sblock("M"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], S[vi, vj])
        for i, j in T.grid(n, n):
            with T.sblock("P"):
                vi, vj = T.axis.remap("SS", [i, j])
                P[vi, vj] = S[vi, vj] - M[vi]
        for i, k, j in T.grid(n, 16, n):
            with T.sblock("Y"):
                vi, vk, vj = T.axis.remap("SSR", [i, k, j])
                with T.init():
                    Y[vi, vk] = 0.0
                Y[vi, vk] = Y[vi, vk] + P[vi, vj] * K[vj, vk]

    @T.prim_func(s_tir=True)
    def convolve(n: T.int32, X: T.Buffer((4, 22, n + 2), "float32"), W: T.Buffer((16, 4, 3, 3), "float32"), Y: T.Buffer((16, 20, n), "float32")):
        for f, y, x, c, r, s in T.grid(16, 20, n, 4, 3, 3):
            with T.sblock("Y"):
                vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
                with T.init():
                    Y[vf, vy, vx] = 0.0
                Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]

    @T.prim_func(s_tir=True)
    def widen(n: T.int32, X: T.Buffer((20, n, 32, 3), "float32"), Y: T.Buffer((20, n, 32, 3), "float32")):
        for y, x, c, k in T.grid(20, n, 32, 3):
            with T.sblock("Y"):
                vy, vx, vc, vk = T.axis.remap("SSSS", [y, x, c, k])
                Y[vy, vx, vc, vk] = X[vy, vx, 31 - vc, vk]
