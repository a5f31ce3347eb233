@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def padded(A: T.Buffer((24, 16), "float32"), W: T.Buffer((16, 32), "float32"), Y: T.Buffer((26, 32), "float32")):
        P = T.sblock_alloc_buffer((24, 32))
        for i, j, k in T.grid(24, 32, 16):
            with T.sblock("P"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    P[vi, vj] = T.float32(0)
                P[vi, vj] = P[vi, vj] + A[vi, vk] * W[vk, vj]
        for i, j in T.grid(26, 32):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = T.if_then_else(1 <= vi and vi < 25, P[vi - 1, vj], T.float32(0))

    @T.prim_func(s_tir=True)
    def turned(A: T.Buffer((32, 32), "float32"), N: T.Buffer((32, 32), "float32"), Y: T.Buffer((32, 32), "float32")):
        S = T.sblock_alloc_buffer((32,))
        for i, k in T.grid(32, 32):
            with T.sblock("S"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    S[vi] = T.float32(0)
                S[vi] = S[vi] + A[vi, vk]
        for i, j in T.grid(32, 32):
            with T.sblock("N"):
                vi, vj = T.axis.remap("SS", [i, j])
                N[vi, vj] = A[vi, vj] - S[vi]
        for i, j in T.grid(32, 32):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = N[vj, vi]

    @T.prim_func(s_tir=True)
    def passed(A: T.Buffer((32, 32), "float32"), E: T.Buffer((32, 32), "float32"), P: T.Buffer((32, 32), "float32"), S: T.Buffer((32,), "float32")):
        for i, j in T.grid(32, 32):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = A[vi, vj] + T.float32(1)
        for i, j, k in T.grid(32, 32, 32):
            with T.sblock("P"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    P[vi, vj] = T.float32(0)
                P[vi, vj] = P[vi, vj] + A[vi, vk] * E[vk, vj]
        for i, k in T.grid(32, 32):
            with T.sblock("S"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    S[vi] = T.float32(0)
                S[vi] = S[vi] + P[vi, vk]

    @T.prim_func(s_tir=True)
    def enlarged(A: T.Buffer((8, 16, 16), "float32"), Y: T.Buffer((8, 32, 32), "float32")):
        R = T.sblock_alloc_buffer((8, 32, 32))
        for c, y, x in T.grid(8, 32, 32):
            with T.sblock("R"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                R[vc, vy, vx] = A[vc, vy // 2, T.max(T.min(T.Cast("int32", T.Cast("float32", vx) * T.float32(0.5)), 15), 0)]
        for c, y, x in T.grid(8, 32, 32):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = T.tanh(R[vc, vy, vx])

    @T.prim_func(s_tir=True)
    def averaged(S: T.Buffer((4, 7), "float32"), Y: T.Buffer((4, 9), "float32")):
        M = T.sblock_alloc_buffer((4, 7))
        H = T.sblock_alloc_buffer((4, 7))
        for c, x in T.grid(4, 7):
            with T.sblock("M"):
                vc, vx = T.axis.remap("SS", [c, x])
                M[vc, vx] = S[vc, vx] / T.Cast("float32", T.min(2, 14 - vx * 2))
        for c, x in T.grid(4, 7):
            with T.sblock("H"):
                vc, vx = T.axis.remap("SS", [c, x])
                H[vc, vx] = M[vc, vx] * T.float32(3)
        for c, x in T.grid(4, 9):
            with T.sblock("Y"):
                vc, vx = T.axis.remap("SS", [c, x])
                Y[vc, vx] = T.if_then_else(1 <= vx and vx < 8, H[vc, vx - 1], T.float32(0))

    @T.prim_func(s_tir=True)
    def flipped(A: T.Buffer((6, 8), "float32"), Y: T.Buffer((48,), "float32")):
        F = T.sblock_alloc_buffer((48,))
        for i in range(48):
            with T.sblock("F"):
                vi = T.axis.spatial(48, i)
                F[vi] = A[vi // 8, vi % 8]
        for i in range(48):
            with T.sblock("Y"):
                vi = T.axis.spatial(48, i)
                Y[vi] = F[47 - vi]
