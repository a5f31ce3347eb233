@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def double(A: T.Buffer((12,), "float32"), B: T.Buffer((12,), "float32")):
        for i in range(12):
            with T.sblock("B"):
                vi = T.axis.remap("S", [i])
                B[vi] = A[vi] * 2.0

    @T.prim_func(s_tir=True)
    def negate(A: T.Buffer((12,), "float32"), B: T.Buffer((12,), "float32")):
        for i in range(12):
            with T.sblock("B"):
                vi = T.axis.remap("S", [i])
                B[vi] = 0.0 - A[vi]
