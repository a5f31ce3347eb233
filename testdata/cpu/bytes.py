@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def mixed(A: T.Buffer((9, 16), "uint8"), B: T.Buffer((16, 40), "int8"), C: T.Buffer((9, 40), "int32")):
        for i, j, k in T.grid(9, 40, 16):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vk, vj])

    @T.prim_func(s_tir=True)
    def signed(A: T.Buffer((70, 8), "int8"), B: T.Buffer((8, 19), "int8"), C: T.Buffer((70, 19), "int32")):
        for i, j, k in T.grid(70, 19, 8):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vk, vj])

    @T.prim_func(s_tir=True)
    def unsigned(A: T.Buffer((8, 12), "uint8"), B: T.Buffer((12, 32), "uint8"), C: T.Buffer((8, 32), "int32")):
        for i, j, k in T.grid(8, 32, 12):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vk, vj])

    @T.prim_func(s_tir=True)
    def odd_terms(A: T.Buffer((8, 6), "uint8"), B: T.Buffer((6, 32), "int8"), C: T.Buffer((8, 32), "int32")):
        for i, j, k in T.grid(8, 32, 6):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + T.Cast("int32", A[vi, vk]) * T.Cast("int32", B[vk, vj])

    @T.prim_func(s_tir=True)
    def conv(X: T.Buffer((5, 13, 8), "int8"), W: T.Buffer((3, 3, 8, 32), "int8"), Y: T.Buffer((3, 11, 32), "int32")):
        for y, x, f, ry, rx, c in T.grid(3, 11, 32, 3, 3, 8):
            with T.sblock("Y"):
                vy, vx, vf, wy, wx, vc = T.axis.remap("SSSRRR", [y, x, f, ry, rx, c])
                with T.init():
                    Y[vy, vx, vf] = 0
                Y[vy, vx, vf] = Y[vy, vx, vf] + T.Cast("int32", X[vy + wy, vx + wx, vc]) * T.Cast("int32", W[wy, wx, vc, vf])
