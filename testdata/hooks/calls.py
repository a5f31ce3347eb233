@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
        Module.zeta(A.data, C.data)
        Module.beta(A.data, C.data)
        Module.zeta(A.data, C.data)

    @T.prim_func(private=True, s_tir=True)
    def zeta(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def beta(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "dsp"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
        Module.omega(A.data, C.data)

    @T.prim_func(s_tir=True)
    def omega(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
        Module.beta(A.data, C.data)

    @T.prim_func(s_tir=True)
    def Upper(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "dsp"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def alone(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
