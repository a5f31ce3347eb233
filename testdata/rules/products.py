# Matrix and matrix-vector products.
n = TypeVar("n")

@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def dense_relu(
        X: T.Buffer((40, 24), "float32"),
        W: T.Buffer((48, 24), "float32"),
        Y: T.Buffer((40, 48), "float32"),
    ):
        D = T.sblock_alloc_buffer((40, 48), "float32")
        for i, j, k in T.grid(40, 48, 24):
            with T.sblock("dense"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    D[vi, vj] = T.float32(0)
                D[vi, vj] += X[vi, vk] * W[vj, vk]
        for i, j in T.grid(40, 48):
            with T.sblock("relu"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = T.max(D[vi, vj], T.float32(0))

    @T.prim_func(s_tir=True)
    def conv1d(
        X: T.Buffer((3, 18), "float32"),
        W: T.Buffer((8, 3, 3), "float32"),
        Y: T.Buffer((8, 16), "float32"),
    ):
        for f, x, c, r in T.grid(8, 16, 3, 3):
            with T.sblock("conv"):
                vf, vx, vc, vr = T.axis.remap("SSRR", [f, x, c, r])
                with T.init():
                    Y[vf, vx] = T.float32(0)
                Y[vf, vx] += X[vc, vx + vr] * W[vf, vc, vr]

    @T.prim_func(s_tir=True)
    def half(
        X: T.Buffer((128, 128), "float16"),
        W: T.Buffer((128, 128), "float16"),
        Y: T.Buffer((128, 128), "float16"),
    ):
        for i, j, k in T.grid(128, 128, 128):
            with T.sblock("product"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Y[vi, vj] = T.float16(0)
                Y[vi, vj] += X[vi, vk] * W[vj, vk]

    @T.prim_func(s_tir=True)
    def bytes(
        X: T.Buffer((128, 80), "int8"),
        W: T.Buffer((128, 80), "int8"),
        Y: T.Buffer((128, 128), "int32"),
    ):
        for i, j, k in T.grid(128, 128, 80):
            with T.sblock("product"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Y[vi, vj] = 0
                Y[vi, vj] += T.Cast("int32", X[vi, vk]) * T.Cast("int32", W[vj, vk])

    @T.prim_func(s_tir=True)
    def matvec(
        x: T.Buffer((256,), "float32"),
        W: T.Buffer((48, 256), "float32"),
        bias: T.Buffer((48,), "float32"),
        y: T.Buffer((48,), "float32"),
    ):
        t = T.sblock_alloc_buffer((48,), "float32")
        for i, k in T.grid(48, 256):
            with T.sblock("product"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    t[vi] = T.float32(0)
                t[vi] += x[vk] * W[vi, vk]
        for i in range(48):
            with T.sblock("add"):
                vi = T.axis.remap("S", [i])
                y[vi] = t[vi] + bias[vi]

    @T.prim_func(s_tir=True)
    def vecmat(
        x: T.Buffer((128,), "float32"),
        W: T.Buffer((128, 256), "float32"),
        y: T.Buffer((256,), "float32"),
    ):
        for i, k in T.grid(256, 128):
            with T.sblock("product"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    y[vi] = T.float32(0)
                y[vi] += x[vk] * W[vk, vi]

    @T.prim_func(s_tir=True)
    def short_vecmat(
        x: T.Buffer((24,), "float32"),
        W: T.Buffer((24, 256), "float32"),
        y: T.Buffer((256,), "float32"),
    ):
        for i, k in T.grid(256, 24):
            with T.sblock("product"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    y[vi] = T.float32(0)
                y[vi] += x[vk] * W[vk, vi]

    @T.prim_func(s_tir=True)
    def few_rows(
        X: T.Buffer((n, 64), "float32"),
        W: T.Buffer((32, 64), "float32"),
        Y: T.Buffer((n, 32), "float32"),
    ):
        for b, i, k in T.grid(n, 32, 64):
            with T.sblock("product"):
                vb, vi, vk = T.axis.remap("SSR", [b, i, k])
                with T.init():
                    Y[vb, vi] = T.float32(0)
                Y[vb, vi] += X[vb, vk] * W[vi, vk]

    @T.prim_func(s_tir=True)
    def packed(
        Q: T.Buffer((16, 64), "uint32"),
        S: T.Buffer((4, 64), "float16"),
        X: T.Buffer((1, n, 128), "float16"),
        Y: T.Buffer((1, n, 64), "float16"),
    ):
        W = T.sblock_alloc_buffer((128, 64), "float16")
        for k, i in T.grid(128, 64):
            with T.sblock("dequantize"):
                vk, vi = T.axis.remap("SS", [k, i])
                W[vk, vi] = T.Cast("float16", T.bitwise_and(T.shift_right(Q[vk // 8, vi], T.Cast("uint32", vk % 8 * 4)), T.uint32(15))) * S[vk // 32, vi]
        for a, b, i, k in T.grid(1, n, 64, 128):
            with T.sblock("product"):
                va, vb, vi, vk = T.axis.remap("SSSR", [a, b, i, k])
                with T.init():
                    Y[va, vb, vi] = T.float16(0)
                Y[va, vb, vi] += X[va, vb, vk] * W[vk, vi]
