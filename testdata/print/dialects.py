n = TypeVar("n")
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def shift(a: T.handle, B: T.Buffer((n, "n + 1"), "int32"), C: T.Buffer((4,), "int32")):
        T.func_attr({"tirx.noalias": True})
        m = T.int32()
        stride = T.int32()
        A = T.match_buffer(a, (m, 4), "int32", strides=(stride, 1), offset_factor=4)
        Sum = T.sblock_alloc_buffer((n,), "int32", scope="local")
        for i in range(n):
            with T.sblock("Sum"):
                vi = T.axis.spatial(n, i)
                T.sblock_attr({"tirx.key": 1})
                low: T.let = B[vi, vi + 1] >> 4 & 15
                Sum[vi] = low + A[0, 0] + C[0] + stride
