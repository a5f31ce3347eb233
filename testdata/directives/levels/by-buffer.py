@T.prim_func(s_tir=True)
def main(A: T.Buffer((18,), "float32"), Out: T.Buffer((16,), "float32")):
    Tmp = T.sblock_alloc_buffer((18,), "float32")
    for x in range(18):
        with T.sblock("first"):
            vx = T.axis.remap("S", [x])
            Tmp[vx] = A[vx] * 2.0
    for y in range(16):
        with T.sblock("second"):
            vy = T.axis.remap("S", [y])
            Out[vy] = Tmp[vy] + Tmp[vy + 2]
