@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "int32"), B: T.Buffer((4,), "int32")):
    for i, ko, ki in T.grid(4, 2, 4):
        if i < 3:
            with T.sblock("sum"):
                vi = T.axis.spatial(4, i)
                vk = T.axis.reduce(8, ko * 4 + ki)
                with T.init():
                    B[vi] = 0
                B[vi] = B[vi] + A[vi, vk]
