n = TypeVar("n")
m = TypeVar("m")


@T.prim_func(s_tir=True)
def reshape(X: T.Buffer((m, n), "int32"), Y: T.Buffer((m, n), "int32")):
    for i, j in T.grid(m, n):
        Y[i, j] = X[(i * n + j) // n, (i * n + j) % n]


# Here `j` may reach `n`, so the division stays.
@T.prim_func(s_tir=True)
def wrapped(X: T.Buffer((n,), "int32"), Y: T.Buffer((m,), "int32")):
    for j in range(m):
        Y[j] = X[j % n]


# The fused loop runs only if its divisor is positive, so the guard can become a bound.
@T.prim_func(s_tir=True)
def fused(Y: T.Buffer((m, n), "int32")):
    for f in T.parallel(m * ((n + 3) // 4)):
        for j in range(4):
            if f % ((n + 3) // 4) * 4 + j < n:
                Y[f // ((n + 3) // 4), f % ((n + 3) // 4) * 4 + j] = 1
