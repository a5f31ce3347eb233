# Reductions, and chains of blocks that work row by row.


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def row_sum(
        X: T.Buffer((6, 100), "float32"),
        y: T.Buffer((6,), "float32"),
    ):
        for i, k in T.grid(6, 100):
            with T.sblock("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    y[vi] = T.float32(0)
                y[vi] += X[vi, vk]

    @T.prim_func(s_tir=True)
    def column_mean(
        X: T.Buffer((40, 24), "float32"),
        y: T.Buffer((24,), "float32"),
    ):
        t = T.sblock_alloc_buffer((24,), "float32")
        for j, k in T.grid(24, 40):
            with T.sblock("sum"):
                vj, vk = T.axis.remap("SR", [j, k])
                with T.init():
                    t[vj] = T.float32(0)
                t[vj] += X[vk, vj]
        for j in range(24):
            with T.sblock("mean"):
                vj = T.axis.remap("S", [j])
                y[vj] = t[vj] / T.float32(40)

    @T.prim_func(s_tir=True)
    def softmax(
        X: T.Buffer((4, 100), "float32"),
        Y: T.Buffer((4, 100), "float32"),
    ):
        peak = T.sblock_alloc_buffer((4,), "float32")
        E = T.sblock_alloc_buffer((4, 100), "float32")
        total = T.sblock_alloc_buffer((4,), "float32")
        for i, k in T.grid(4, 100):
            with T.sblock("peak"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    peak[vi] = T.min_value("float32")
                peak[vi] = T.max(peak[vi], X[vi, vk])
        for i, j in T.grid(4, 100):
            with T.sblock("exp"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(X[vi, vj] - peak[vi])
        for i, k in T.grid(4, 100):
            with T.sblock("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    total[vi] = T.float32(0)
                total[vi] += E[vi, vk]
        for i, j in T.grid(4, 100):
            with T.sblock("scale"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = E[vi, vj] / total[vi]

    @T.prim_func(s_tir=True)
    def rms_norm(
        X: T.Buffer((1, 2, 512), "float16"),
        Y: T.Buffer((1, 2, 512), "float32"),
    ):
        F = T.sblock_alloc_buffer((1, 2, 512), "float32")
        Q = T.sblock_alloc_buffer((1, 2, 512), "float32")
        total = T.sblock_alloc_buffer((1, 2), "float32")
        factor = T.sblock_alloc_buffer((1, 2), "float32")
        for b, i, j in T.grid(1, 2, 512):
            with T.sblock("load"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                F[vb, vi, vj] = T.Cast("float32", X[vb, vi, vj])
        for b, i, j in T.grid(1, 2, 512):
            with T.sblock("square"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                Q[vb, vi, vj] = F[vb, vi, vj] * F[vb, vi, vj]
        for b, i, k in T.grid(1, 2, 512):
            with T.sblock("sum"):
                vb, vi, vk = T.axis.remap("SSR", [b, i, k])
                with T.init():
                    total[vb, vi] = T.float32(0)
                total[vb, vi] += Q[vb, vi, vk]
        for b, i in T.grid(1, 2):
            with T.sblock("rsqrt"):
                vb, vi = T.axis.remap("SS", [b, i])
                factor[vb, vi] = T.rsqrt(total[vb, vi] / T.float32(512) + T.float32(0.001))
        for b, i, j in T.grid(1, 2, 512):
            with T.sblock("scale"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                Y[vb, vi, vj] = F[vb, vi, vj] * factor[vb, vi]

    @T.prim_func(s_tir=True)
    def mean(X: T.Buffer((64,), "float32"), Y: T.Buffer((), "float32")):
        S = T.sblock_alloc_buffer((), "float32")
        for k in range(64):
            with T.sblock("sum"):
                vk = T.axis.reduce(64, k)
                with T.init():
                    S[()] = T.float32(0)
                S[()] = S[()] + X[vk]
        with T.sblock("divide"):
            Y[()] = S[()] / T.float32(64)
