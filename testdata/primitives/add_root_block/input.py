@T.prim_func(s_tir=True)
def main(A: T.Buffer((), "float32"), B: T.Buffer((), "float32")):
    with T.sblock("B"):
        B[()] = A[()] * 2.0
