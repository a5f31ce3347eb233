# What the functions of threads.py compute.


@T.prim_func(s_tir=True)
def unequal(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in range(3):
        for t in range(24):
            B[b * 200 + t] = A[b * 100 + 99 - t] + A[b * 100 + t * 3]
        for t in range(40):
            B[b * 200 + 100 + t] = A[b * 100 + t + 60]


@T.prim_func(s_tir=True)
def scan(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, t in T.grid(2, 64):
        B[b * 64 + t] = T.if_then_else(t > 0, B[b * 64 + t - 1], T.float32(0)) + A[b * 64 + t]


@T.prim_func(s_tir=True)
def ragged(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, y, t in T.grid(2, 3, 16):
        for k in range(y + 1):
            B[(b * 3 + y) * 16 + t] = B[(b * 3 + y) * 16 + t] + A[b * 500 + (y * 4 + k) * 16 + 15 - t]


@T.prim_func(s_tir=True)
def searching(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, y, t in T.grid(2, 4, 8):
        for k in range(9):
            if A[b * 40 + y * 10 + k] >= 3:
                break
            B[(b * 4 + y) * 8 + t] = B[(b * 4 + y) * 8 + t] + A[100 + k * 8 + (t + 1) % 8]


@T.prim_func(s_tir=True)
def sums(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for i in range(3):
        B[i] = T.float32(5)
        for k in range(n * 4):
            B[i] = B[i] + A[i * 200 + k]
    for i in range(4):
        B[10 + i] = T.float32(-100)
        for k in range(16):
            B[10 + i] = T.max(B[10 + i], A[k * 4 + i] * k)
    for i in range(3):
        B[20 + i] = T.float32(0)
        for k in range(7):
            B[20 + i] = B[20 + i] + A[i * 7 + k]


@T.prim_func(s_tir=True)
def centred(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in range(2):
        for t in range(n + 5):
            B[b * 50 + t] = A[t] - 1
            for k in range(n - 3):
                B[b * 50 + t] = B[b * 50 + t] - A[b * 50 + k]


@T.prim_func(s_tir=True)
def horner(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in range(2):
        B[b] = T.float32(0)
        for k in range(6):
            B[b] = B[b] * 2 + A[b * 6 + k]


@T.prim_func(s_tir=True)
def allreduce(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    R = T.sblock_alloc_buffer((2,))
    for j, y, t in T.grid(3, 2, 64):
        R[0] = T.float32(0)
        R[1] = T.float32(-99)
        for k in range(50):
            R[0] = R[0] + A[j * 128 + y * 64 + k]
            R[1] = T.max(R[1], A[k + j] * k)
        B[j * 128 + y * 64 + t] = R[0] + R[1]


@T.prim_func(s_tir=True)
def virtual(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, v, t in T.grid(2, 3, 8):
        B[b * 24 + v * 8 + t] = A[b * 24 + v * 8 + t] * 3 + A[b * 24 + (2 - v) * 8 + 7 - t] * 2 + 1


@T.prim_func(s_tir=True)
def through_global(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in range(2):
        B[200 + b] = B[200 + b] + 1
        for t in range(64):
            B[b * 64 + t] = A[b * 64 + 63 - t] + B[200 + b]


@T.prim_func(s_tir=True)
def steered(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for c in range(T.Cast("int32", T.fabs(A[1])) + 2):
        for t in range(c + 1):
            B[t] = B[t] + A[t]


@T.prim_func(s_tir=True)
def sparse(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in range(5):
        for t in range(T.Cast("int32", T.fabs(A[b])) * 20):
            B[b * 200 + t] = A[t] + b


@T.prim_func(s_tir=True)
def sized(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, t in T.grid(2, n):
        B[b * n + t] = A[b * n + (t * 7) % n] * t


@T.prim_func(s_tir=True)
def reused(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b, t in T.grid(2, 64):
        B[b * 64 + t] = A[b * 64 + 63 - (t + 33) % 64] + (t + 33) % 64


@T.prim_func(s_tir=True)
def vectors(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for i in range(n * 9):
        h: T.let = T.Cast("float16", T.if_then_else(i // 8 < n, A[i], A[i + 1]) / 16)
        B[i] = T.Cast("float32", h + T.float16(1000)) + T.Cast("float32", T.Cast("bfloat16", A[i] * 100 + 1) * T.bfloat16(3))
    for t in range(64):
        B[1024 + t * 8 : 1028 + t * 8] = B[1025 + t * 8 : 1029 + t * 8] + B[T.Ramp(1027 + t * 8, -1, 4)]


@T.prim_func(s_tir=True)
def dots(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for t in range(60):
        B[t] = 7
        B[64 + t] = 0
        B[128 + t] = A[t * 4 + 3] * 15
        for k in range(4):
            B[t] = B[t] + A[t * 4 + k] * A[t * 4 + k + 1] * 225
            B[64 + t] = B[64 + t] + (A[256 + t * 4 + k] * 15 + 128) * (A[256 + k] * 15 + 128)
            B[128 + t] = B[128 + t] + (A[256 + t * 4 + k] * 15 + 128) * A[k] * 15


@T.prim_func(s_tir=True)
def histogram(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for i in range(128):
        B[T.Cast("int32", A[i]) + 8] = B[T.Cast("int32", A[i]) + 8] + A[i + 128]
        B[T.Cast("int32", A[i]) + 40] = T.max(B[T.Cast("int32", A[i]) + 40], T.Cast("float32", i))


@T.prim_func(s_tir=True)
def words(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for kernel in range(32):
        exp: T.let = T.Cast("int32", T.round(T.exp(A[kernel] / 2) + T.sigmoid(A[kernel]) / 4 + T.rsqrt(T.float32(n * n)) * n))
        float4: T.let = T.popcount(T.Cast("uint32", kernel)) + T.clz(kernel)
        NAN: T.let = T.reinterpret("int32", A[kernel]) >> 28
        B[kernel] = T.Cast("float32", exp + T.Cast("int32", float4) + NAN + (T.Cast("int32", A[kernel]) * n) // 5 % -3)
        B[32 + kernel] = T.Cast("float32", T.call_pure_extern("int32", "abs", kernel - 16) - 9)


@T.prim_func(s_tir=True)
def guarded(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for i, j in T.grid(n - 2, n - 2):
        B[i * n + j] = A[i * n + j] + A[(i + 2) * n + j + 2]
