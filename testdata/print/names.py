@T.prim_func(s_tir=True)
def names(A: T.Buffer((4,), "int32"), größe: T.int32):
    for i in range(4):
        for i in range(größe):
            for i_1 in range(2):
                A[i] = i_1
    for i, R in T.grid(4, 4):
        A[i] = R
