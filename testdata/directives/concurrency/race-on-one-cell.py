@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 9,), "float32"), C: T.Buffer((4,), "float32")):
    for i, k in T.grid(4, 9):
        with T.sblock("C"):
            vi, vk = T.axis.remap("SR", [i, k])
            C[vi] = C[vi] + A[vi, vk]
