n = TypeVar("n")


@T.prim_func(s_tir=True)
def centred(X: T.Buffer((n, 12, 40), "float32"), Y: T.Buffer((n, 12, 40), "float32")):
    total = T.sblock_alloc_buffer((n, 12))
    for b, i, k in T.grid(n, 12, 40):
        with T.sblock("total"):
            vb, vi, vk = T.axis.remap("SSR", [b, i, k])
            with T.init():
                total[vb, vi] = 0.0
            total[vb, vi] = total[vb, vi] + X[vb, vi, vk]
    for b, i, j in T.grid(n, 12, 40):
        with T.sblock("Y"):
            vb, vi, vj = T.axis.remap("SSS", [b, i, j])
            Y[vb, vi, vj] = X[vb, vi, vj] - total[vb, vi] / 40.0


@T.prim_func(s_tir=True)
def dense(X: T.Buffer((n, 20), "float32"), W: T.Buffer((24, 20), "float32"), Y: T.Buffer((n, 24), "float32")):
    for i, j, k in T.grid(n, 24, 20):
        with T.sblock("Y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Y[vi, vj] = 0.0
            Y[vi, vj] = Y[vi, vj] + X[vi, vk] * W[vj, vk]


@T.prim_func(s_tir=True)
def one_row(x: T.Buffer((1, 24), "float32"), W: T.Buffer((n, 24), "float32"), y: T.Buffer((1, n), "float32")):
    for i, j, k in T.grid(1, n, 24):
        with T.sblock("y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                y[vi, vj] = 0.0
            y[vi, vj] = y[vi, vj] + x[vi, vk] * W[vj, vk]


@T.prim_func(s_tir=True)
def doubled(X: T.Buffer((n, 12), "float32"), Y: T.Buffer((n, 12), "float32")):
    for i, j in T.grid(n, 12):
        with T.sblock("Y"):
            vi, vj = T.axis.remap("SS", [i, j])
            Y[vi, vj] = X[vi, vj] * 2.0


@T.prim_func(s_tir=True)
def padded_sums(X: T.Buffer((n, 40), "float32"), Y: T.Buffer((n + 2,), "float32")):
    total = T.sblock_alloc_buffer((n,))
    for i, k in T.grid(n, 40):
        with T.sblock("total"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                total[vi] = 0.0
            total[vi] = total[vi] + X[vi, vk]
    for i in range(n + 2):
        with T.sblock("Y"):
            vi = T.axis.spatial(n + 2, i)
            Y[vi] = T.if_then_else(1 <= vi and vi <= n, total[vi - 1], 0.0)
