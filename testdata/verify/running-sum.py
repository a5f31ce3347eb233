@T.prim_func(s_tir=True)
def running_sum(A: T.Buffer((8,)), Out: T.Buffer((8,))):
    Sum = T.sblock_alloc_buffer((8,))
    for i in range(8):
        Sum[i] = A[i] + T.if_then_else(i > 0, Sum[i - 1], 0.0)
        Out[i] = Sum[i]
