n = TypeVar("n")
@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def padded(X: T.Buffer((n,), "float32"), W: T.Buffer((3,), "float32"), Y: T.Buffer((n,), "float32")):
        for x, r in T.grid(n, 3):
            with T.sblock("Y"):
                vx, vr = T.axis.remap("SR", [x, r])
                with T.init():
                    Y[vx] = 0.0
                if 1 <= vx + vr and vx + vr <= n:
                    Y[vx] += X[vx + vr - 1] * W[vr]

    @T.prim_func(s_tir=True)
    def argmax(X: T.Buffer((4, n), "int32"), Where: T.Buffer((4,), "int32"), Y: T.Buffer((4,), "int32")):
        for x, r in T.grid(4, n):
            with T.sblock("Y"):
                vx, vr = T.axis.remap("SR", [x, r])
                with T.init():
                    Y[vx] = T.min_value("int32")
                    Where[vx] = -1
                if X[vx, vr] > Y[vx]:
                    Y[vx] = X[vx, vr]
                    Where[vx] = vr
