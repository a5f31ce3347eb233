@T.prim_func(s_tir=True)
def main(A: T.Buffer((12,), "float32"), B: T.Buffer((12,), "float32")):
    for i in range(12):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            x = T.float32()
            B[vi] = T.Let(x * x, where={x: A[vi]})
