m = TypeVar("m")
n = TypeVar("n")

@T.prim_func(s_tir=True)
def main(A: T.Buffer((m,), "float32"), C: T.Buffer((n,), "float32")):
    B = T.sblock_alloc_buffer((m,))
    for i in range(m):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            B[vi] = A[vi] * 2.0
    for i in range(n):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = B[vi] + 1.0
