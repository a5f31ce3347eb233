@T.prim_func
def main(A: T.Buffer((4,), "int32"), Out: T.Buffer((2,), "int32")):
    Scaled = T.alloc_buffer((4,), "int32")
    Sums = T.alloc_buffer((2,), "int32")
    for i in range(4):
        with T.block("scale"):
            vi = T.axis.spatial(4, i)
            Scaled[vi] = A[vi] * 3
    for i, k in T.grid(2, 3):
        with T.block("sum"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Sums[vi] = 0
            Sums[vi] = Sums[vi] + Scaled[vi + vk]
    for i in range(2):
        with T.block("copy"):
            vi = T.axis.spatial(2, i)
            T.reads(Sums[vi], Scaled[vi])
            Out[vi] = Sums[vi]
