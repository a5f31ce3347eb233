b, h, w = TypeVar("b"), TypeVar("h"), TypeVar("w")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def unpadded(X: T.Buffer((2, 4, h, 10), "float32"), W: T.Buffer((8, 4, 3, 3), "float32"), Y: T.Buffer((2, 8, h - 2, 8), "float32")):
        for n, f, y, x, c, dy, dx in T.grid(2, 8, h - 2, 8, 4, 3, 3):
            with T.sblock("Y"):
                vn, vf, vy, vx, vc, vdy, vdx = T.axis.remap("SSSSRRR", [n, f, y, x, c, dy, dx])
                with T.init():
                    Y[vn, vf, vy, vx] = T.float32(0)
                Y[vn, vf, vy, vx] += X[vn, vc, vy + vdy, vx + vdx] * W[vf, vc, vdy, vdx]

    @T.prim_func(s_tir=True)
    def longer(X: T.Buffer((3, 2, h + 4, 9), "float32"), W: T.Buffer((9, 32), "float32"), Y: T.Buffer((3, 2, h + 4, 32), "float32")):
        for n, g, i, j, k in T.grid(3, 2, h + 4, 32, 9):
            with T.sblock("Y"):
                vn, vg, vi, vj, vk = T.axis.remap("SSSSR", [n, g, i, j, k])
                with T.init():
                    Y[vn, vg, vi, vj] = T.float32(0)
                Y[vn, vg, vi, vj] += X[vn, vg, vi, vk] * W[vk, vj]

    @T.prim_func(s_tir=True)
    def shifted(X: T.Buffer((3, 4, h), "float32"), Y: T.Buffer((3, 4, T.max(h - 1, 0)), "float32")):
        for n, c, i in T.grid(3, 4, T.max(h - 1, 0)):
            with T.sblock("Y"):
                vn, vc, vi = T.axis.remap("SSS", [n, c, i])
                Y[vn, vc, vi] = X[vn, vc, vi + 1]

    @T.prim_func(s_tir=True)
    def heads(X: T.Buffer((2 * h, 3, 4), "float32"), Y: T.Buffer((2, 3, h, 4), "float32")):
        for n, g, i, d in T.grid(2, 3, h, 4):
            with T.sblock("Y"):
                vn, vg, vi, vd = T.axis.remap("SSSS", [n, g, i, d])
                Y[vn, vg, vi, vd] = X[vn * h + vi, vg, vd]

    @T.prim_func(s_tir=True)
    def mirrored(X: T.Buffer((b, 5, h), "float32"), Y: T.Buffer((b, 5, h + 4), "float32")):
        for n, c, i in T.grid(b, 5, h + 4):
            with T.sblock("Y"):
                vn, vc, vi = T.axis.remap("SSS", [n, c, i])
                Y[vn, vc, vi] = X[vn, vc, T.Select(vi < 2, 2 - vi, T.Select(vi < h + 2, vi - 2, h * 2 - vi))]

    @T.prim_func(s_tir=True)
    def centred(X: T.Buffer((6, (h - 3) // 4 + 1, w), "float32"), Y: T.Buffer((6, (h - 3) // 4 + 1, w), "float32"), Z: T.Buffer((h,), "float32")):
        S = T.sblock_alloc_buffer((6, (h - 3) // 4 + 1))
        for c, i, k in T.grid(6, (h - 3) // 4 + 1, w):
            with T.sblock("S"):
                vc, vi, vk = T.axis.remap("SSR", [c, i, k])
                with T.init():
                    S[vc, vi] = T.float32(0)
                S[vc, vi] += X[vc, vi, vk] * X[vc, vi, vk]
        for c, i, j in T.grid(6, (h - 3) // 4 + 1, w):
            with T.sblock("Y"):
                vc, vi, vj = T.axis.remap("SSS", [c, i, j])
                Y[vc, vi, vj] = X[vc, vi, vj] - S[vc, vi]
