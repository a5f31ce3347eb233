# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def double(A: T.Buffer((16,), "float32"), B: T.Buffer((16,), "float32")):
        # with T.sblock("root"):
        for i in range(16):
            with T.sblock("B"):
                vi = T.axis.spatial(16, i)
                T.reads(A[vi])
                T.writes(B[vi])
                B[vi] = A[vi] * T.float32(2.0)

    @T.prim_func(private=True, s_tir=True)
    def total(B: T.Buffer((16,), "float32"), S: T.Buffer((), "float32")):
        # with T.sblock("root"):
        for k in range(16):
            with T.sblock("S"):
                vk = T.axis.reduce(16, k)
                T.reads(B[vk])
                T.writes(S[()])
                with T.init():
                    S[()] = T.float32(0.0)
                S[()] = S[()] + B[vk]

    @R.function
    def main(x: R.Tensor((16,), dtype="float32")):
        cls = Module
        y = R.call_tir(cls.double, (x,), out_ty=R.Tensor((16,), dtype="float32"))
        return R.call_tir(cls.total, (y,), out_ty=R.Tensor((), dtype="float32"))
