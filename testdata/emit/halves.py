from tvm.script import ir as I
from tvm.script import tirx as T


# 31 elements take a vector of every width, and scalars.
@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def widen(A: T.Buffer((31,), "float16"), B: T.Buffer((31,), "float32")):
        for i in T.vectorized(16):
            B[i] = T.Cast("float32", A[i])
        for i in T.vectorized(8):
            B[i + 16] = T.Cast("float32", A[i + 16])
        for i in T.vectorized(4):
            B[i + 24] = T.Cast("float32", A[i + 24])
        for i in T.unroll(3):
            B[i + 28] = T.Cast("float32", A[i + 28])

    @T.prim_func(s_tir=True)
    def narrow(A: T.Buffer((31,), "float32"), B: T.Buffer((31,), "float16")):
        for i in T.vectorized(16):
            B[i] = T.Cast("float16", A[i])
        for i in T.vectorized(8):
            B[i + 16] = T.Cast("float16", A[i + 16])
        for i in T.vectorized(4):
            B[i + 24] = T.Cast("float16", A[i + 24])
        for i in T.unroll(3):
            B[i + 28] = T.Cast("float16", A[i + 28])
