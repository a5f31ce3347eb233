@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "float32"), Y: T.Buffer((4,), "float32")):
    B = T.sblock_alloc_buffer((4,), "float32")
    for i in range(4):
        with T.sblock("I"):
            v = T.axis.spatial(4, i)
            B[v] = T.float32(0)
    for i, k in T.grid(4, 2):
        with T.sblock("U"):
            v, r = T.axis.remap("SR", [i, k])
            B[v] = T.if_then_else(0 < v, B[v] + A[r], B[v])
    for i in range(4):
        with T.sblock("Y"):
            v = T.axis.spatial(4, i)
            Y[v] = B[v] + 1
