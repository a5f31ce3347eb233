@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 4), "float32"), B: T.Buffer((8, 4), "float32")):
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.remap("S", [i])
            row = T.match_buffer(B[vi, 0:4], (4,))
            for j in range(4):
                row[j] = A[vi, j]
