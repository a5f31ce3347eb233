@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def double(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
        for i in range(4):
            B[i] = A[i] * 2

    @T.prim_func(s_tir=True)
    def external(A: T.Buffer((4,), "int32")):
        T.call_extern("int32", "fill", A.data)
