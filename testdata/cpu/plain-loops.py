@T.prim_func(s_tir=True)
def product(A: T.Buffer((24, 40), "float32"), B: T.Buffer((40, 32), "float32"), C: T.Buffer((24, 32), "float32")):
    for i, j in T.grid(24, 32):
        total: T.float32 = T.float32(0)
        for k in range(40):
            total += A[i, k] * B[k, j]
        C[i, j] = C[i, j] + total

@T.prim_func(s_tir=True)
def activation_in_place(A: T.Buffer((12, 20), "float32"), B: T.Buffer((20, 32), "float32"), C: T.Buffer((12, 32), "float32")):
    for i, j in T.grid(12, 32):
        for k in range(20):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] += A[vi, vk] * B[vk, vj]
        with T.sblock("relu"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = T.max(C[vi, vj], T.float32(0))

@T.prim_func(s_tir=True)
def deep_convolution(X: T.Buffer((64, 9, 9), "float32"), W: T.Buffer((32, 64, 3, 3), "float32"), Y: T.Buffer((32, 7, 7), "float32")):
    for f, y, x in T.grid(32, 7, 7):
        Y[f, y, x] = T.float32(0)
        for c, r, s in T.grid(64, 3, 3):
            Y[f, y, x] += X[c, y + r, x + s] * W[f, c, r, s]

@T.prim_func(s_tir=True)
def skipped_border(X: T.Buffer((4, 6, 6), "float32"), W: T.Buffer((16, 4, 3, 3), "float32"), Y: T.Buffer((16, 6, 6), "float32")):
    for f, y, x in T.grid(16, 6, 6):
        Y[f, y, x] = T.float32(0)
        for c, r, s in T.grid(4, 3, 3):
            if 1 <= y + r and y + r < 7 and 1 <= x + s and x + s < 7:
                Y[f, y, x] += X[c, y + r - 1, x + s - 1] * W[f, c, r, s]

@T.prim_func(s_tir=True)
def row_sums(X: T.Buffer((16, 64), "float32"), S: T.Buffer((16,), "float32")):
    for i in range(16):
        S[i] = T.float32(0)
        for k in range(64):
            S[i] += X[i, k]

@T.prim_func(s_tir=True)
def narrow(A: T.Buffer((8, 4, 4), "float32"), B: T.Buffer((8, 4, 4), "float32"), C: T.Buffer((8, 4, 4), "float32")):
    for b, i, j in T.grid(8, 4, 4):
        C[b, i, j] = T.float32(0)
        for k in range(4):
            C[b, i, j] += A[b, i, k] * B[b, k, j]

# These stay in one loop: maps that share their loads; sums whose shared term would fill a matrix.
@T.prim_func(s_tir=True)
def butterfly(A: T.Buffer((16384,), "float32"), B: T.Buffer((16384,), "float32")):
    for i in range(16384):
        a = A[i]
        A[i] = a + B[i]
        B[i] = a - B[i]

@T.prim_func(s_tir=True)
def forces(P: T.Buffer((128, 2), "float32"), F: T.Buffer((128, 2), "float32")):
    for i in range(128):
        fx: T.float32 = T.float32(0)
        fy: T.float32 = T.float32(0)
        for j in range(128):
            dx = P[j, 0] - P[i, 0]
            dy = P[j, 1] - P[i, 1]
            pull = T.rsqrt(dx * dx + dy * dy + T.float32(1))
            fx += dx * pull
            fy += dy * pull
        F[i, 0] = fx
        F[i, 1] = fy

@T.prim_func(s_tir=True)
def prefix_sums(A: T.Buffer((64,), "int32")):
    for i in range(1, 64):
        A[i] += A[i - 1]
