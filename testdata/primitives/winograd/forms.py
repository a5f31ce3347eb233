@I.ir_module
class Module:
    # In float64, where verify allows 1e-10. No tile divides the image.
    @T.prim_func(s_tir=True)
    def planes(X: T.Buffer((2, 3, 9, 13), "float64"), W: T.Buffer((2, 3, 3, 3), "float64"), Y: T.Buffer((2, 2, 7, 11), "float64")):
        for n, k, y, x, c, i, j in T.grid(2, 2, 7, 11, 3, 3, 3):
            with T.sblock("Y"):
                vn, vk, vy, vx, vc, vi, vj = T.axis.remap("SSSSRRR", [n, k, y, x, c, i, j])
                with T.init():
                    Y[vn, vk, vy, vx] = T.float64(0)
                Y[vn, vk, vy, vx] = Y[vn, vk, vy, vx] + X[vn, vc, vy + vi, vx + vj] * W[vk, vc, vi, vj]

    # Channels last, the filter first, a bias in the init, and padding and casts in the term.
    @T.prim_func(s_tir=True)
    def padded(X: T.Buffer((7, 6, 3), "float16"), W: T.Buffer((3, 2, 3, 2), "float16"), B: T.Buffer((2,), "float32"), Y: T.Buffer((7, 5, 2), "float32")):
        for y, x, i, j, c, k in T.grid(7, 5, 3, 2, 3, 2):
            with T.sblock("Y"):
                vy, vx, vi, vj, vc, vk = T.axis.remap("SSRRRS", [y, x, i, j, c, k])
                with T.init():
                    Y[vy, vx, vk] = B[vk]
                Y[vy, vx, vk] = T.Cast("float32", W[vi, vj, vc, vk]) * T.if_then_else(1 <= vi + vy and vi + vy < 8, T.Cast("float32", X[vy + vi - 1, vj + vx, vc]), T.float32(0)) + Y[vy, vx, vk]

    # Groups, and a symbolic length.
    @T.prim_func(s_tir=True)
    def grouped(x: T.handle, W: T.Buffer((4, 2, 3), "float32"), y: T.handle):
        n = T.int64()
        Y = T.match_buffer(y, (4, n))
        X = T.match_buffer(x, (4, n + 2))
        for k, t, c, r in T.grid(4, n, 2, 3):
            with T.sblock("Y"):
                vk, vt, vc, vr = T.axis.remap("SSRR", [k, t, c, r])
                with T.init():
                    Y[vk, vt] = T.float32(0)
                Y[vk, vt] = Y[vk, vt] + X[vk // 2 * 2 + vc, vt + vr] * W[vk, vc, vr]

    # Only two of its three windows have stride 1.
    @T.prim_func(s_tir=True)
    def volume(X: T.Buffer((2, 6, 7, 5), "float32"), W: T.Buffer((2, 3, 3, 2), "float32"), Y: T.Buffer((4, 3, 4), "float32")):
        for z, y, x, c, h, i, j in T.grid(4, 3, 4, 2, 3, 3, 2):
            with T.sblock("Y"):
                vz, vy, vx, vc, vh, vi, vj = T.axis.remap("SSSRRRR", [z, y, x, c, h, i, j])
                with T.init():
                    Y[vz, vy, vx] = T.float32(0)
                Y[vz, vy, vx] = Y[vz, vy, vx] + X[vc, vz + vh, vy * 2 + vi, vx + vj] * W[vc, vh, vi, vj]
