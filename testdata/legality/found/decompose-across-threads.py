@T.prim_func(s_tir=True)
def main(A: T.Buffer((3, 8), "int32"), B: T.Buffer((3,), "int32")):
    for i, k in T.grid(3, 8):
        with T.sblock("sum"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                B[vi] = 0
            B[vi] = B[vi] + A[vi, vk]
