# Kernels on channels packed in fours, as Adreno textures hold them.


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def conv(
        X: T.Buffer((1, 2, 6, 6, 4), "float32"),
        W: T.Buffer((2, 8, 3, 3, 4), "float32"),
        Y: T.Buffer((1, 2, 4, 4, 4), "float32"),
    ):
        C = T.sblock_alloc_buffer((1, 2, 4, 4, 4), "float32")
        for n, f, y, x, p, c, r, q in T.grid(1, 2, 4, 4, 4, 8, 3, 3):
            with T.sblock("conv2d_NCHWc"):
                vn, vf, vy, vx, vp, vc, vr, vq = T.axis.remap("SSSSSRRR", [n, f, y, x, p, c, r, q])
                with T.init():
                    C[vn, vf, vy, vx, vp] = T.float32(0)
                C[vn, vf, vy, vx, vp] += X[vn, vc // 4, vy + vr, vx + vq, vc % 4] * W[vf, vc, vr, vq, vp]
        for n, f, y, x, p in T.grid(1, 2, 4, 4, 4):
            with T.sblock("relu"):
                vn, vf, vy, vx, vp = T.axis.remap("SSSSS", [n, f, y, x, p])
                Y[vn, vf, vy, vx, vp] = T.max(C[vn, vf, vy, vx, vp], T.float32(0))

    @T.prim_func(s_tir=True)
    def pool(
        X: T.Buffer((1, 2, 8, 8, 4), "float32"),
        Y: T.Buffer((1, 2, 4, 4, 4), "float32"),
    ):
        for n, f, y, x, p, r, q in T.grid(1, 2, 4, 4, 4, 2, 2):
            with T.sblock("pool_max"):
                vn, vf, vy, vx, vp, vr, vq = T.axis.remap("SSSSSRR", [n, f, y, x, p, r, q])
                with T.init():
                    Y[vn, vf, vy, vx, vp] = T.min_value("float32")
                Y[vn, vf, vy, vx, vp] = T.max(Y[vn, vf, vy, vx, vp], X[vn, vf, vy * 2 + vr, vx * 2 + vq, vp])

    @T.prim_func(s_tir=True)
    def pack(
        X: T.Buffer((8, 12), "float32"),
        Y: T.Buffer((2, 12, 4), "float32"),
    ):
        for c, x in T.grid(8, 12):
            with T.sblock("pack"):
                vc, vx = T.axis.remap("SS", [c, x])
                Y[vc // 4, vx, vc % 4] = X[vc, vx]

    @T.prim_func(s_tir=True)
    def negate(
        X: T.Buffer((2, 12, 4), "float32", scope="global.texture"),
        Y: T.Buffer((2, 12, 4), "float32", scope="global.texture"),
    ):
        for c, x, p in T.grid(2, 12, 4):
            with T.sblock("negate"):
                vc, vx, vp = T.axis.remap("SSS", [c, x, p])
                Y[vc, vx, vp] = -X[vc, vx, vp]
