@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def long_sum(A: T.Buffer((17, 2048), "float32"), B: T.Buffer((2048, 20), "float32"), C: T.Buffer((17, 20), "float32")):
        for i, j, k in T.grid(17, 20, 2048):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    @T.prim_func(s_tir=True)
    def few_rows(A: T.Buffer((5, 32), "float32"), B: T.Buffer((32, 48), "float32"), C: T.Buffer((5, 48), "float32")):
        for i, j, k in T.grid(5, 48, 32):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    @T.prim_func(s_tir=True)
    def many_channels(X: T.Buffer((96, 3, 9), "float32"), W: T.Buffer((40, 96, 3, 3), "float32"), Y: T.Buffer((40, 1, 7), "float32")):
        for f, y, x, c, ry, rx in T.grid(40, 1, 7, 96, 3, 3):
            with T.sblock("Y"):
                vf, vy, vx, vc, wy, wx = T.axis.remap("SSSRRR", [f, y, x, c, ry, rx])
                with T.init():
                    Y[vf, vy, vx] = T.float32(0)
                Y[vf, vy, vx] = Y[vf, vy, vx] + X[vc, vy + wy, vx + wx] * W[vf, vc, wy, wx]

    @T.prim_func(s_tir=True)
    def gram(A: T.Buffer((37, 24), "float32"), C: T.Buffer((37, 37), "float32")):
        for i, j, k in T.grid(37, 37, 24):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] = C[vi, vj] + A[vi, vk] * A[vj, vk]

    @T.prim_func(s_tir=True)
    def heads(Q: T.Buffer((8, 19, 8), "float32"), K: T.Buffer((8, 19, 8), "float32"), V: T.Buffer((8, 19, 8), "float32"), O: T.Buffer((8, 19, 8), "float32")):
        S = T.sblock_alloc_buffer((8, 19, 19))
        E = T.sblock_alloc_buffer((8, 19, 19))
        P = T.sblock_alloc_buffer((8, 19, 19))
        L = T.sblock_alloc_buffer((8, 19,))
        for b, i, j, k in T.grid(8, 19, 19, 8):
            with T.sblock("S"):
                vb, vi, vj, vk = T.axis.remap("SSSR", [b, i, j, k])
                with T.init():
                    S[vb, vi, vj] = T.float32(0)
                S[vb, vi, vj] = S[vb, vi, vj] + Q[vb, vi, vk] * K[vb, vj, vk]
        for b, i, j in T.grid(8, 19, 19):
            with T.sblock("E"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                E[vb, vi, vj] = T.sigmoid(S[vb, vi, vj])
        for b, i, j in T.grid(8, 19, 19):
            with T.sblock("L"):
                vb, vi, vj = T.axis.remap("SSR", [b, i, j])
                with T.init():
                    L[vb, vi] = T.float32(0)
                L[vb, vi] = L[vb, vi] + E[vb, vi, vj]
        for b, i, j in T.grid(8, 19, 19):
            with T.sblock("P"):
                vb, vi, vj = T.axis.remap("SSS", [b, i, j])
                P[vb, vi, vj] = E[vb, vi, vj] / L[vb, vi]
        for b, i, j, k in T.grid(8, 19, 8, 19):
            with T.sblock("O"):
                vb, vi, vj, vk = T.axis.remap("SSSR", [b, i, j, k])
                with T.init():
                    O[vb, vi, vj] = T.float32(0)
                O[vb, vi, vj] = O[vb, vi, vj] + P[vb, vi, vk] * V[vb, vk, vj]

    @T.prim_func(s_tir=True)
    def one_head(Q: T.Buffer((35, 8), "float32"), K: T.Buffer((35, 8), "float32"), V: T.Buffer((35, 8), "float32"), O: T.Buffer((35, 8), "float32")):
        S = T.sblock_alloc_buffer((35, 35))
        E = T.sblock_alloc_buffer((35, 35))
        P = T.sblock_alloc_buffer((35, 35))
        L = T.sblock_alloc_buffer((35,))
        for i, j, k in T.grid(35, 35, 8):
            with T.sblock("S"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    S[vi, vj] = T.float32(0)
                S[vi, vj] = S[vi, vj] + Q[vi, vk] * K[vj, vk]
        for i, j in T.grid(35, 35):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.sigmoid(S[vi, vj])
        for i, j in T.grid(35, 35):
            with T.sblock("L"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    L[vi] = T.float32(0)
                L[vi] = L[vi] + E[vi, vj]
        for i, j in T.grid(35, 35):
            with T.sblock("P"):
                vi, vj = T.axis.remap("SS", [i, j])
                P[vi, vj] = E[vi, vj] / L[vi]
        for i, j, k in T.grid(35, 8, 35):
            with T.sblock("O"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    O[vi, vj] = T.float32(0)
                O[vi, vj] = O[vi, vj] + P[vi, vk] * V[vk, vj]

    @T.prim_func(s_tir=True)
    def total(A: T.Buffer((262147,), "int32"), S: T.Buffer((), "int32")):
        for i in T.grid(262147):
            with T.sblock("S"):
                vi = T.axis.remap("R", [i])
                with T.init():
                    S[()] = -2147483648
                S[()] = T.max(S[()], A[vi])

    @T.prim_func(s_tir=True)
    def total_of_rows(A: T.Buffer((513, 512,), "int32"), S: T.Buffer((), "int32")):
        for i, j in T.grid(513, 512):
            with T.sblock("S"):
                vi, vj = T.axis.remap("RR", [i, j])
                with T.init():
                    S[()] = -2147483648
                S[()] = T.max(S[()], A[vi, vj])
