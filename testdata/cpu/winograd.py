@I.ir_module
class Module:
    # Two bands, of which the second is cut short; a bias and an activation.
    @T.prim_func(s_tir=True)
    def planes(X: T.Buffer((16, 54, 26), "float32"), W: T.Buffer((16, 16, 3, 3), "float32"), B: T.Buffer((16,), "float32"), Y: T.Buffer((16, 54, 26), "float32")):
        T.func_attr({"layout_free_buffers": [1]})
        P = T.sblock_alloc_buffer((16, 56, 28))
        S = T.sblock_alloc_buffer((16, 54, 26))
        for c, y, x in T.grid(16, 56, 28):
            with T.sblock("P"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 55 and 1 <= vx and vx < 27, X[vc, vy - 1, vx - 1], T.float32(0))
        for k, y, x, c, i, j in T.grid(16, 54, 26, 16, 3, 3):
            with T.sblock("S"):
                vk, vy, vx, vc, vi, vj = T.axis.remap("SSSRRR", [k, y, x, c, i, j])
                with T.init():
                    S[vk, vy, vx] = T.float32(0)
                S[vk, vy, vx] = S[vk, vy, vx] + P[vc, vy + vi, vx + vj] * W[vk, vc, vi, vj]
        for k, y, x in T.grid(16, 54, 26):
            with T.sblock("Y"):
                vk, vy, vx = T.axis.remap("SSS", [k, y, x])
                Y[vk, vy, vx] = T.max(S[vk, vy, vx] + B[vk], T.float32(0))

    # Channels last, and a symbolic batch. It pays only once the filter is transformed ahead.
    @T.prim_func(s_tir=True)
    def deep(x: T.handle, W: T.Buffer((3, 3, 64, 64), "float32"), y: T.handle):
        T.func_attr({"layout_free_buffers": [1]})
        n = T.int32()
        X = T.match_buffer(x, (n, 10, 10, 64))
        Y = T.match_buffer(y, (n, 8, 8, 64))
        for b, h, w, k, i, j, c in T.grid(n, 8, 8, 64, 3, 3, 64):
            with T.sblock("Y"):
                vb, vh, vw, vk, vi, vj, vc = T.axis.remap("SSSSRRR", [b, h, w, k, i, j, c])
                with T.init():
                    Y[vb, vh, vw, vk] = T.float32(0)
                Y[vb, vh, vw, vk] = Y[vb, vh, vw, vk] + X[vb, vh + vi, vw + vj, vc] * W[vi, vj, vc, vk]

    @T.prim_func(s_tir=True)
    def sound(X: T.Buffer((96, 202), "float32"), W: T.Buffer((96, 96, 3), "float32"), Y: T.Buffer((96, 200), "float32")):
        T.func_attr({"layout_free_buffers": [1]})
        for k, t, c, r in T.grid(96, 200, 96, 3):
            with T.sblock("Y"):
                vk, vt, vc, vr = T.axis.remap("SSRR", [k, t, c, r])
                with T.init():
                    Y[vk, vt] = T.float32(0)
                Y[vk, vt] = Y[vk, vt] + X[vc, vt + vr] * W[vk, vc, vr]

    @T.prim_func(s_tir=True)
    def colour(X: T.Buffer((3, 18, 18), "float32"), W: T.Buffer((16, 3, 3, 3), "float32"), Y: T.Buffer((16, 16, 16), "float32")):
        for k, y, x, c, i, j in T.grid(16, 16, 16, 3, 3, 3):
            with T.sblock("Y"):
                vk, vy, vx, vc, vi, vj = T.axis.remap("SSSRRR", [k, y, x, c, i, j])
                with T.init():
                    Y[vk, vy, vx] = T.float32(0)
                Y[vk, vy, vx] = Y[vk, vy, vx] + X[vc, vy + vi, vx + vj] * W[vk, vc, vi, vj]
