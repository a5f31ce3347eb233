@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def joined(A: T.Buffer((2, 7, 7), "float32"), B: T.Buffer((2, 7, 7), "float32"), C: T.Buffer((2, 7, 7), "float32"), D: T.Buffer((2, 7, 7), "float32"), Y: T.Buffer((8, 7, 7), "float32")):
        for c, y, x in T.grid(8, 7, 7):
            with T.sblock("Y"):
                vc, vy, vx = T.axis.remap("SSS", [c, y, x])
                Y[vc, vy, vx] = T.if_then_else(vc < 2, A[vc, vy, vx], T.if_then_else(vc < 4, B[vc - 2, vy, vx], T.if_then_else(vc < 6, C[vc - 4, vy, vx], D[vc - 6, vy, vx])))

    @T.prim_func(s_tir=True)
    def enlarged(X: T.Buffer((4, 16), "float32"), Y: T.Buffer((4, 40), "float32")):
        R = T.sblock_alloc_buffer((4, 16))
        for c, x in T.grid(4, 16):
            with T.sblock("R"):
                vc, vx = T.axis.remap("SS", [c, x])
                R[vc, vx] = T.max(X[vc, vx], T.float32(0))
        for c, x in T.grid(4, 40):
            with T.sblock("Y"):
                vc, vx = T.axis.remap("SS", [c, x])
                Y[vc, vx] = R[vc, T.max(T.min(T.Cast("int32", T.Cast("float32", vx) * T.float32(0.4)), 15), 0)]

    @T.prim_func(s_tir=True)
    def shrunk(X: T.Buffer((4, 40), "float32"), Y: T.Buffer((4, 16), "float32")):
        R = T.sblock_alloc_buffer((4, 40))
        for c, x in T.grid(4, 40):
            with T.sblock("R"):
                vc, vx = T.axis.remap("SS", [c, x])
                R[vc, vx] = T.max(X[vc, vx], T.float32(0))
        for c, x in T.grid(4, 16):
            with T.sblock("Y"):
                vc, vx = T.axis.remap("SS", [c, x])
                Y[vc, vx] = R[vc, T.max(T.min(T.Cast("int32", T.Cast("float32", vx) * T.float32(2.5)), 39), 0)]
