"""Kernels that the scripts of this folder import."""
from tvm.script import ir as I
from tvm.script import tirx as T


def make_scale(n, dtype="float32"):
    @T.prim_func(s_tir=True)
    def scale(A: T.Buffer((n,), dtype), B: T.Buffer((n,), dtype)):
        for i in range(n):
            with T.sblock("B"):
                vi = T.axis.spatial(n, i)
                B[vi] = A[vi] * 2

    return scale


@I.ir_module
class Matmul:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((16, 8)), B: T.Buffer((8, 32)), C: T.Buffer((16, 32))):
        for i, j, k in T.grid(16, 32, 8):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] += A[vi, vk] * B[vk, vj]
