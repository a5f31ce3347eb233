@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def own(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu", "target": T.target("llvm")})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def of_hook(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def of_run(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "dsp"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
