@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,)), B: T.Buffer((4,)), C: T.Buffer((4,)), D: T.Buffer((4,)), E: T.Buffer((4,))):
    for i in range(4):
        with T.sblock("fill"):
            v = T.axis.spatial(4, i)
            A[v] = 1
    for j in range(4):
        with T.sblock("fill"):
            v = T.axis.spatial(4, j)
            B[v] = 2
    for i in range(4):
        with T.sblock("net"):
            v = T.axis.spatial(4, i)
            C[v] = 3
    for k in range(4):
        with T.sblock("net.i"):
            v = T.axis.spatial(4, k)
            D[v] = 4
    for no in range(4):
        with T.sblock("no"):
            v = T.axis.spatial(4, no)
            E[v] = 5
