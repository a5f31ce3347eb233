@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def scatter(A: T.Buffer((64,), "float32"), X: T.Buffer((64,), "int32"), B: T.Buffer((64,), "float32")):
        for i in range(64):
            with T.sblock("B"):
                vi = T.axis.spatial(64, i)
                B[X[vi] % 64] = A[vi]

    @T.prim_func(s_tir=True)
    def short_loop(X: T.Buffer((8, 12), "float32"), Y: T.Buffer((8, 10), "float32")):
        for c, x, r in T.grid(1, 10, 3):
            with T.sblock("Y"):
                vc = T.axis.spatial(8, c)
                vx, vr = T.axis.remap("SR", [x, r])
                with T.init():
                    Y[vc, vx] = 0.0
                Y[vc, vx] = Y[vc, vx] + X[vc, vx + vr]

    @T.prim_func(s_tir=True)
    def with_let(A: T.Buffer((4, 40), "float32"), B: T.Buffer((4, 40), "float32")):
        for i, j in T.grid(4, 40):
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                x = T.float32()
                B[vi, vj] = T.Let(T.if_then_else(vj < 20, x * x, x), where={x: A[vi, vj]})
