@T.prim_func(s_tir=True)
def scaled_update(alpha: T.float32, A: T.Buffer((4, 6), "float32"), B: T.Buffer((6, 5), "float32"), C: T.Buffer((4, 5), "float32")):
    for i in range(4):
        for j in range(5):
            C[i, j] = C[i, j] * T.float32(2)
        for k, j in T.grid(6, 5):
            C[i, j] += alpha * A[i, k] * B[k, j]

@T.prim_func(s_tir=True)
def start_under_if(A: T.Buffer((4, 6), "int32"), S: T.Buffer((4,), "int32")):
    for i, k in T.grid(4, 6):
        if k == 0:
            S[i] = 7
        S[i] += A[i, k]

@T.prim_func(s_tir=True)
def cell_by_term(A: T.Buffer((2,), "int32"), S: T.Buffer((3,), "int32")):
    for k in range(2):
        S[k // 2] += A[k]

@T.prim_func(s_tir=True)
def wide_loop(A: T.Buffer((4,), "int32")):
    for i in range(T.int64(4)):
        A[i] = A[i] * 2

@T.prim_func(s_tir=True)
def shared_exponential(X: T.Buffer((4, 6), "float32"), Y: T.Buffer((4, 6), "float32")):
    for i in range(4):
        total: T.float32 = T.float32(0)
        for j in range(6):
            e: T.let = T.exp(X[i, j])
            Y[i, j] = e
            total += e
        for j in range(6):
            Y[i, j] = Y[i, j] / total

@T.prim_func(s_tir=True)
def argmax(X: T.Buffer((4, 6), "float32"), P: T.Buffer((4,), "int32")):
    for i in range(4):
        best: T.float32 = X[i, 0]
        at: T.int32 = 0
        for j in range(1, 6):
            if X[i, j] > best:
                best = X[i, j]
                at = j
        P[i] = at

@T.prim_func(s_tir=True)
def flat(A: T.Buffer((24,), "int32"), B: T.Buffer((30,), "int32"), C: T.Buffer((20,), "int32")):
    for i, j in T.grid(4, 5):
        C[i * 5 + j] = 0
        for k in range(6):
            C[i * 5 + j] += A[i * 6 + k] * B[k * 5 + j]

@T.prim_func(s_tir=True)
def padded_window(X: T.Buffer((8,), "int32"), W: T.Buffer((2, 3), "int32"), Y: T.Buffer((2, 8), "int32")):
    for f, x in T.grid(2, 8):
        Y[f, x] = 0
        for r in range(3):
            at = x + r - 1
            Y[f, x] += T.if_then_else(0 <= at and at < 8, X[at], 0) * W[f, r]

@T.prim_func(s_tir=True)
def border_then_interior(X: T.Buffer((4,), "int32"), Y: T.Buffer((6,), "int32"), Z: T.Buffer((6,), "int32")):
    for i in range(6):
        Y[i] = -1
    for i in range(4):
        Y[i + 1] = X[i]
        if X[i] < 0:
            Z[i + 1] = 0
        else:
            Z[i + 1] = X[i]

@T.prim_func(s_tir=True)
def swap(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
    for i in range(4):
        t = A[i]
        A[i] = B[i]
        B[i] = t

@T.prim_func(s_tir=True)
def sum_then_scan(X: T.Buffer((4, 6), "int32"), Y: T.Buffer((4,), "int32")):
    S = T.alloc_buffer((4,), "int32")
    for i in range(4):
        S[i] = 0
        for k in range(6):
            S[i] += X[i, k]
    for i in range(4):
        Y[i] = S[i] + T.if_then_else(i > 0, Y[i - 1], 0)

@T.prim_func
def any_size(a: T.handle, s: T.handle):
    m, n = T.int32(), T.int32()
    A = T.match_buffer(a, (m, n), "float32")
    S = T.match_buffer(s, (n,), "float32")
    assert m <= 1000, "too many rows"
    for j in range(n):
        S[j] = T.float32(0)
    for i, j in T.grid(m, n):
        S[j] += A[i, j]

@T.prim_func(s_tir=True)
def maybe_empty(a: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n,), "int32")
    for i in range(n - 2):
        A[i] = A[i + 2]

@T.prim_func(s_tir=True)
def mirrored(A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    for i in range(6):
        A[6 - i] = i
    for i in range(8):
        B[i] = A[i]
