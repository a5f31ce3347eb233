n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A: T.Buffer((n,), "float32"), C: T.Buffer((n,), "float32")):
    P = T.sblock_alloc_buffer((n,), "float32")
    for i in range(n):
        with T.sblock("P"):
            vi = T.axis.remap("S", [i])
            P[vi] = A[vi] * 2.0
    for i in range(n):
        with T.sblock("C"):
            vi = T.axis.remap("S", [i])
            C[vi] = P[vi] + 1.0
