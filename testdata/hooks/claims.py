@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def public(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0
        Module.callee(A.data, C.data)

    @T.prim_func(private=True, s_tir=True)
    def private(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def callee(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def done(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "npu", "tirx.is_scheduled": True})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def capitals(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"Compiler": "NPU"})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @T.prim_func(s_tir=True)
    def targeted(A: T.Buffer((8,), "float32"), C: T.Buffer((8,), "float32")):
        T.func_attr({"target": T.target("llvm")})
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = A[vi] + 1.0

    @R.function
    def graph(x: R.Tensor((8,), 'float32')):
        R.func_attr({'Compiler': 'npu'})
        return x
