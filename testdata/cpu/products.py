n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def odd(A: T.Buffer((23, 19), "float32"), B: T.Buffer((19, 37), "float32"), C: T.Buffer((23, 37), "float32")):
        for i, j, k in T.grid(23, 37, 19):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0.0
                C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    @T.prim_func(s_tir=True)
    def transposed(A: T.Buffer((20, 14), "float32"), B: T.Buffer((48, 20), "float32"), C: T.Buffer((48, 14), "float32")):
        for i, j, k in T.grid(14, 48, 20):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vj, vi] = 0.0
                C[vj, vi] = C[vj, vi] + A[vk, vi] * B[vj, vk]

    @T.prim_func(s_tir=True)
    def scores(Q: T.Buffer((9, 21, 8), "float32"), K: T.Buffer((9, 21, 8), "float32"), S: T.Buffer((9, 21, 21), "float32")):
        P = T.sblock_alloc_buffer((9, 21, 21), "float32")
        for h, i, j, k in T.grid(9, 21, 21, 8):
            with T.sblock("P"):
                vh, vi, vj, vk = T.axis.remap("SSSR", [h, i, j, k])
                with T.init():
                    P[vh, vi, vj] = 0.0
                P[vh, vi, vj] = P[vh, vi, vj] + Q[vh, vi, vk] * K[vh, vj, vk]
        for h, i, j in T.grid(9, 21, 21):
            with T.sblock("S"):
                vh, vi, vj = T.axis.remap("SSS", [h, i, j])
                S[vh, vi, vj] = P[vh, vi, vj] * 0.25

    @T.prim_func(s_tir=True)
    def all_symbolic(A: T.Buffer((2, n, n), "float32"), B: T.Buffer((2, n, n), "float32"), C: T.Buffer((2, n, n), "float32")):
        for b, i, j, k in T.grid(2, n, n, n):
            with T.sblock("C"):
                vb, vi, vj, vk = T.axis.remap("SSSR", [b, i, j, k])
                with T.init():
                    C[vb, vi, vj] = 0.0
                C[vb, vi, vj] = C[vb, vi, vj] + A[vb, vi, vk] * B[vb, vk, vj]

    @T.prim_func(s_tir=True)
    def dequantized(X: T.Buffer((n, 64), "float32"), Q: T.Buffer((32, 8), "uint32"), scale: T.Buffer((32, 2), "float32"), bias: T.Buffer((32,), "float32"), Y: T.Buffer((n, 32), "float32")):
        W = T.sblock_alloc_buffer((32, 64), "float32")
        P = T.sblock_alloc_buffer((n, 32), "float32")
        for j, k in T.grid(32, 64):
            with T.sblock("W"):
                vj, vk = T.axis.remap("SS", [j, k])
                W[vj, vk] = (T.Cast("float32", Q[vj, vk // 8] >> T.Cast("uint32", vk % 8 * 4) & T.uint32(15)) - 8.0) * scale[vj, vk // 32]
        for i, j, k in T.grid(n, 32, 64):
            with T.sblock("P"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    P[vi, vj] = 0.0
                P[vi, vj] = P[vi, vj] + X[vi, vk] * W[vj, vk]
        for i, j in T.grid(n, 32):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = T.sigmoid(P[vi, vj] + bias[vj])

    @T.prim_func(s_tir=True)
    def dequantized_inline(X: T.Buffer((10, 64), "float32"), Q: T.Buffer((20, 8), "uint32"), scale: T.Buffer((20, 2), "float32"), Y: T.Buffer((10, 20), "float32")):
        for i, j, k in T.grid(10, 20, 64):
            with T.sblock("Y"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Y[vi, vj] = 0.0
                Y[vi, vj] = Y[vi, vj] + X[vi, vk] * ((T.Cast("float32", Q[vj, vk // 8] >> T.Cast("uint32", vk % 8 * 4) & T.uint32(15)) - 8.0) * scale[vj, vk // 32])

    @T.prim_func(s_tir=True)
    def integers(A: T.Buffer((13, 24), "int8"), B: T.Buffer((32, 24), "int8"), C: T.Buffer((13, 32), "int32")):
        for i, j, k in T.grid(13, 32, 24):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vj, vk])

    @T.prim_func(s_tir=True)
    def two_layers(X: T.Buffer((8, 12), "float32"), U: T.Buffer((12, 32), "float32"), V: T.Buffer((32, 16), "float32"), Y: T.Buffer((8, 16), "float32")):
        H = T.sblock_alloc_buffer((8, 32), "float32")
        R = T.sblock_alloc_buffer((8, 32), "float32")
        for i, j, k in T.grid(8, 32, 12):
            with T.sblock("H"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    H[vi, vj] = 0.0
                H[vi, vj] = H[vi, vj] + X[vi, vk] * U[vk, vj]
        for i, j in T.grid(8, 32):
            with T.sblock("R"):
                vi, vj = T.axis.remap("SS", [i, j])
                R[vi, vj] = T.max(H[vi, vj], 0.0)
        for i, j, k in T.grid(8, 16, 32):
            with T.sblock("Y"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Y[vi, vj] = 0.0
                Y[vi, vj] = Y[vi, vj] + R[vi, vk] * V[vk, vj]
