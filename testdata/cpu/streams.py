n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def row_times_matrix(X: T.Buffer((2, 16), "float32"), W: T.Buffer((16, 1031), "float32"), Y: T.Buffer((2, 1031), "float32")):
        for i, j, k in T.grid(2, 1031, 16):
            with T.sblock("Y"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Y[vi, vj] = 0.0
                Y[vi, vj] = Y[vi, vj] + X[vi, vk] * W[vk, vj]

    @T.prim_func(s_tir=True)
    def odd_dot_products(X: T.Buffer((75,), "float32"), W: T.Buffer((12, 75), "float32"), Y: T.Buffer((12,), "float32")):
        for j, k in T.grid(12, 75):
            with T.sblock("Y"):
                vj, vk = T.axis.remap("SR", [j, k])
                with T.init():
                    Y[vj] = 0.0
                Y[vj] = Y[vj] + X[vk] * W[vj, vk]

    @T.prim_func(s_tir=True)
    def depthwise(X: T.Buffer((6, 10, 10), "float32"), W: T.Buffer((6, 3, 3), "float32"), Y: T.Buffer((6, 10, 10), "float32")):
        P = T.sblock_alloc_buffer((6, 12, 12), "float32")
        for c, y, x in T.grid(6, 12, 12):
            with T.sblock("P"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 11 and 1 <= vx and vx < 11, X[vc, vy - 1, vx - 1], 0.0)
        for c, y, x, r, s in T.grid(6, 10, 10, 3, 3):
            with T.sblock("Y"):
                vc, vy, vx, vr, vs = T.axis.remap("SSSRR", [c, y, x, r, s])
                with T.init():
                    Y[vc, vy, vx] = 0.0
                Y[vc, vy, vx] = Y[vc, vy, vx] + P[vc, vy + vr, vx + vs] * W[vc, vr, vs]

    @T.prim_func(s_tir=True)
    def softmax_prime(X: T.Buffer((300, 59), "float32"), Y: T.Buffer((300, 59), "float32")):
        M = T.sblock_alloc_buffer((300,), "float32")
        E = T.sblock_alloc_buffer((300, 59), "float32")
        S = T.sblock_alloc_buffer((300,), "float32")
        for i, j in T.grid(300, 59):
            with T.sblock("M"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], X[vi, vj])
        for i, j in T.grid(300, 59):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(X[vi, vj] - M[vi])
        for i, j in T.grid(300, 59):
            with T.sblock("S"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    S[vi] = 0.0
                S[vi] = S[vi] + E[vi, vj]
        for i, j in T.grid(300, 59):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = E[vi, vj] / S[vi]

    @T.prim_func(s_tir=True)
    def softmax_symbolic(X: T.Buffer((3, n), "float32"), Y: T.Buffer((3, n), "float32")):
        M = T.sblock_alloc_buffer((3,), "float32")
        E = T.sblock_alloc_buffer((3, n), "float32")
        S = T.sblock_alloc_buffer((3,), "float32")
        for i, j in T.grid(3, n):
            with T.sblock("M"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], X[vi, vj])
        for i, j in T.grid(3, n):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(X[vi, vj] - M[vi])
        for i, j in T.grid(3, n):
            with T.sblock("S"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    S[vi] = 0.0
                S[vi] = S[vi] + E[vi, vj]
        for i, j in T.grid(3, n):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = E[vi, vj] / S[vi]

    @T.prim_func(s_tir=True)
    def softmax_down(X: T.Buffer((20, 32), "float32"), Y: T.Buffer((20, 32), "float32")):
        M = T.sblock_alloc_buffer((32,), "float32")
        E = T.sblock_alloc_buffer((20, 32), "float32")
        S = T.sblock_alloc_buffer((32,), "float32")
        for j, i in T.grid(32, 20):
            with T.sblock("M"):
                vj, vi = T.axis.remap("SR", [j, i])
                with T.init():
                    M[vj] = T.min_value("float32")
                M[vj] = T.max(M[vj], X[vi, vj])
        for i, j in T.grid(20, 32):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(X[vi, vj] - M[vj])
        for j, i in T.grid(32, 20):
            with T.sblock("S"):
                vj, vi = T.axis.remap("SR", [j, i])
                with T.init():
                    S[vj] = 0.0
                S[vj] = S[vj] + E[vi, vj]
        for i, j in T.grid(20, 32):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = E[vi, vj] / S[vj]

    @T.prim_func(s_tir=True)
    def transpose(X: T.Buffer((64, 48), "float32"), Y: T.Buffer((48, 64), "float32")):
        for i, j in T.grid(48, 64):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[vj, vi]

    @T.prim_func(s_tir=True)
    def concatenate(A: T.Buffer((5, 20), "float32"), B: T.Buffer((5, 13), "float32"), Y: T.Buffer((5, 33), "float32")):
        for i, j in T.grid(5, 33):
            with T.sblock("Y"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = T.if_then_else(vj < 20, A[vi, vj], B[vi, vj - 20])
