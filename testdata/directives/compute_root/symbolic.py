n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A: T.Buffer((n + 2,), "float32"), C: T.Buffer((n,), "float32")):
    P = T.sblock_alloc_buffer((n + 2,), "float32")
    for x in range(n + 2):
        with T.sblock("P"):
            vx = T.axis.remap("S", [x])
            P[vx] = A[vx] * 2.0
    for y in range(n):
        with T.sblock("C"):
            vy = T.axis.remap("S", [y])
            C[vy] = P[vy] + P[vy + 2]
