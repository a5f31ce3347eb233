@T.prim_func(s_tir=True)
def loops(A: T.Buffer((64, 64), "int32"), n: T.int32):
    for i in range(4):
        for j in range(n):
            for k in range(j):
                for m in T.serial(2):
                    for o in range(1, 3):
                        A[i + j, k + m + o] = 0
    for i in range(2, 10, 2):
        for j in T.parallel(n, n + 4, annotations={"b": 1, "a": "x"}):
            for t in T.thread_binding(8, thread="threadIdx.x"):
                A[i, j + t] = 1
    for i, j, k in T.grid(4, 4, 4):
        with T.sblock('a "b".c'):
            vi = T.axis.spatial(5, i)
            vj = T.axis.spatial(4, j)
            vk = T.axis.reduce(4, k)
            vl = T.axis.opaque((n, n + 3), n + k)
            T.where(i < 3)
            A[vi, vj] = A[vi, vj] + vk + vl
