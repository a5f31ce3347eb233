# Each function leaves in B what its namesake in serial.py does. A holds whole numbers from -8 to 8, and n is 37.


# Loops of one axis differ in extent, and the longer fetch is inside the shorter loop.
@T.prim_func(s_tir=True)
def unequal(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((100,), scope="shared")
    for b in T.thread_binding(3, thread="blockIdx.x"):
        for t in T.thread_binding(24, thread="threadIdx.x"):
            for u in T.thread_binding(100, thread="threadIdx.x"):
                S[u] = A[b * 100 + u]
            B[b * 200 + t] = S[99 - t] + S[t * 3]
        for t in T.thread_binding(40, thread="threadIdx.x"):
            B[b * 200 + 100 + t] = S[t + 60]


# Every thread loads before any stores, under a condition that diverges.
@T.prim_func(s_tir=True)
def scan(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((64,), scope="shared")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for t in T.thread_binding(64, thread="threadIdx.x"):
            S[t] = A[b * 64 + t]
            for step in range(6):
                if t >= 1 << step:
                    S[t] = S[t] + S[t - (1 << step)]
            B[b * 64 + t] = S[t]


# A barrier stands in a loop whose length is each row's own.
@T.prim_func(s_tir=True)
def ragged(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((3, 16), scope="shared")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for y in T.thread_binding(3, thread="threadIdx.y"):
            for t in T.thread_binding(16, thread="threadIdx.x"):
                for k in range(y + 1):
                    S[y, t] = A[b * 500 + (y * 4 + k) * 16 + t]
                    B[(b * 3 + y) * 16 + t] = B[(b * 3 + y) * 16 + t] + S[y, 15 - t]


# The same for a `while` whose condition depends on data.
@T.prim_func(s_tir=True)
def searching(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((4, 8), scope="shared")
    k = T.sblock_alloc_buffer((1,), "int32", scope="local")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for y in T.thread_binding(4, thread="threadIdx.y"):
            for t in T.thread_binding(8, thread="threadIdx.x"):
                k[0] = 0
                while k[0] < 9 and A[b * 40 + y * 10 + k[0]] < 3:
                    S[y, t] = A[100 + k[0] * 8 + t]
                    B[(b * 4 + y) * 8 + t] = B[(b * 4 + y) * 8 + t] + S[y, (t + 1) % 8]
                    k[0] = k[0] + 1


# Reductions along several warps, across the rows of a warp, and along 7 threads of each 21.
@T.prim_func(s_tir=True)
def sums(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for i in T.thread_binding(3, thread="blockIdx.x"):
        for k0 in range(2):
            for k1 in T.thread_binding(96, thread="threadIdx.x"):
                with T.sblock("wide"):
                    vi = T.axis.spatial(3, i)
                    vk = T.axis.reduce(n * 4, k0 * 96 + k1)
                    T.where(k0 * 96 + k1 < n * 4)
                    with T.init():
                        B[vi] = T.float32(5)
                    B[vi] = B[vi] + A[vi * 200 + vk]
    for k in T.thread_binding(16, thread="threadIdx.y"):
        for i in T.thread_binding(4, thread="threadIdx.x"):
            with T.sblock("columns"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[10 + vi] = T.float32(-100)
                B[10 + vi] = T.max(B[10 + vi], A[vk * 4 + vi] * vk)
    for i in T.thread_binding(3, thread="threadIdx.y"):
        for k in T.thread_binding(7, thread="threadIdx.x"):
            with T.sblock("odd"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[20 + vi] = T.float32(0)
                B[20 + vi] = B[20 + vi] + A[vi * 7 + vk]


# Each thread gets the total, though the block is of symbolic size and its first threads add nothing.
@T.prim_func(s_tir=True)
def centred(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    L = T.sblock_alloc_buffer((1,), scope="local")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for k in T.thread_binding(n, thread="threadIdx.x"):
            with T.sblock("total"):
                vk = T.axis.reduce(n - 3, k - 3)
                T.where(k >= 3)
                with T.init():
                    L[0] = T.float32(1)
                L[0] = L[0] + A[b * 50 + vk]
        for t in T.thread_binding(n + 5, thread="threadIdx.x"):
            B[b * 50 + t] = A[t] - L[0]


# An update that is no reduction is made by one thread after another.
@T.prim_func(s_tir=True)
def horner(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for k in T.thread_binding(6, thread="threadIdx.x"):
            with T.sblock("step"):
                vb, vk = T.axis.remap("SR", [b, k])
                with T.init():
                    B[vb] = T.float32(0)
                B[vb] = B[vb] * 2 + A[vb * 6 + vk]


# TVM's own call, in a loop, with a pair of values.
@T.prim_func(s_tir=True)
def allreduce(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    R = T.sblock_alloc_buffer((2,), scope="local")
    for y in T.thread_binding(2, thread="threadIdx.y"):
        for t in T.thread_binding(64, thread="threadIdx.x"):
            for j in range(3):
                with T.attr(T.comm_reducer(lambda a, b, c, d: (a + c, T.max(b, d)), [T.float32(0), T.float32(-99)]), "reduce_scope", 0):
                    T.tvm_thread_allreduce(T.uint32(2), A[j * 128 + y * 64 + t], A[t + j] * t, t < 50, R[0], R[1], t)
                B[j * 128 + y * 64 + t] = R[0] + R[1]


# Virtual threads read what the others wrote, and each keeps its own variable.
@T.prim_func(s_tir=True)
def virtual(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((3, 8), scope="shared")
    L = T.sblock_alloc_buffer((1,), scope="local")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for v in T.thread_binding(3, thread="vthread.x"):
            for t in T.thread_binding(8, thread="threadIdx.x"):
                x: T.let = A[b * 24 + v * 8 + t]
                L[0] = x * 2
                for k in range(2):
                    S[v, t] = x + k
                    L[0] = L[0] + S[2 - v, 7 - t]
                B[b * 24 + v * 8 + t] = L[0] + x


# The threads of a block pass values through global memory; an update outside them is made once.
@T.prim_func(s_tir=True)
def through_global(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    G = T.sblock_alloc_buffer((128,))
    for b in T.thread_binding(2, thread="blockIdx.x"):
        B[200 + b] = B[200 + b] + 1
        for t in T.thread_binding(64, thread="threadIdx.x"):
            G[b * 64 + t] = A[b * 64 + t] + B[200 + b]
        for t in T.thread_binding(64, thread="threadIdx.x"):
            B[b * 64 + t] = G[b * 64 + 63 - t]


# The host loops around kernels, and loads what a kernel of one thread has stored.
@T.prim_func(s_tir=True)
def steered(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    count = T.sblock_alloc_buffer((1,), "int32", scope="local")
    count[0] = T.Cast("int32", T.fabs(A[1])) + 2
    while count[0] > 0:
        for t in T.thread_binding(count[0], thread="threadIdx.x"):
            B[t] = B[t] + A[t]
        count[0] = count[0] - 1


# The host cannot know how many threads each block needs.
@T.prim_func(s_tir=True)
def sparse(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in T.thread_binding(5, thread="blockIdx.x"):
        for t in T.thread_binding(T.Cast("int32", T.fabs(A[b])) * 20, thread="threadIdx.x"):
            B[b * 200 + t] = A[t] + b


# Shared and local memory of symbolic size.
@T.prim_func(s_tir=True)
def sized(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((n,), scope="shared")
    L = T.sblock_alloc_buffer((n,), scope="local")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for t in T.thread_binding(n, thread="threadIdx.x"):
            S[t] = A[b * n + t]
            for i in range(n):
                L[i] = S[i] * t
            B[b * n + t] = L[(t * 7) % n]


# The second buffer takes the place of the first.
@T.prim_func(s_tir=True)
def reused(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((64,), scope="shared.dyn")
    U = T.sblock_alloc_buffer((64,), "int32", scope="shared.dyn")
    L = T.sblock_alloc_buffer((1,), scope="local")
    for b in T.thread_binding(2, thread="blockIdx.x"):
        for t in T.thread_binding(64, thread="threadIdx.x"):
            S[t] = A[b * 64 + t]
            L[0] = S[63 - t]
            U[t] = T.Cast("int32", L[0]) + t
            B[b * 64 + t] = U[(t + 33) % 64]


# Aligned, misaligned, guarded and overlapping vectors, of floats of three types.
@T.prim_func(s_tir=True)
def vectors(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    H = T.sblock_alloc_buffer((512,), "float16")
    W = T.sblock_alloc_buffer((512,), "bfloat16")
    for t in T.thread_binding(64, thread="threadIdx.x"):
        for i in T.vectorized(8):
            H[t * 8 + i] = T.Cast("float16", T.if_then_else(t < n, A[t * 8 + i], A[t * 8 + i + 1]) / 16)
            W[t * 8 + i] = T.Cast("bfloat16", A[t * 8 + i] * 100 + 1)
    for t in T.thread_binding(64, thread="threadIdx.x"):
        for i in T.vectorized(8):
            if t * 8 + i < n * 9:
                B[t * 8 + i] = T.Cast("float32", H[t * 8 + i] + T.float16(1000)) + T.Cast("float32", W[t * 8 + i] * T.bfloat16(3))
        B[1024 + t * 8 : 1028 + t * 8] = B[1025 + t * 8 : 1029 + t * 8] + B[T.Ramp(1027 + t * 8, -1, 4)]


# Dot products of bytes: signed, unsigned and mixed; and the bytes of a word through a view.
@T.prim_func(s_tir=True)
def dots(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    I = T.sblock_alloc_buffer((256,), "int8")
    U = T.sblock_alloc_buffer((256,), "uint8")
    words = T.decl_buffer((64,), "int32", data=I.data)
    for t in T.thread_binding(256, thread="threadIdx.x"):
        I[t] = T.Cast("int8", A[t] * 15)
        U[t] = T.Cast("uint8", A[t + 256] * 15 + 128)
    for t in T.thread_binding(60, thread="threadIdx.x"):
        B[t] = T.Cast("float32", T.call_pure_extern("int32", "__dp4a", I[t * 4 : t * 4 + 4], I[t * 4 + 1 : t * 4 + 5], 7))
        B[64 + t] = T.Cast("float32", T.call_pure_extern("uint32", "__dp4a", U[t * 4 : t * 4 + 4], U[0:4], T.uint32(0)))
        B[128 + t] = T.Cast("float32", T.call_pure_extern("int32", "__dp4a", U[t * 4 : t * 4 + 4], I[0:4], words[t] >> 24))


# Atomic sums and maxima.
@T.prim_func(s_tir=True)
def histogram(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for b in T.thread_binding(4, thread="blockIdx.x"):
        for t in T.thread_binding(32, thread="threadIdx.x"):
            with T.sblock("count"):
                i = T.axis.reduce(128, b * 32 + t)
                T.sblock_attr({"halide.atomic": 1})
                B[T.Cast("int32", A[i]) + 8] = B[T.Cast("int32", A[i]) + 8] + A[i + 128]
            with T.sblock("highest"):
                i = T.axis.reduce(128, b * 32 + t)
                T.sblock_attr({"halide.atomic": 1})
                B[T.Cast("int32", A[i]) + 40] = T.max(B[T.Cast("int32", A[i]) + 40], T.Cast("float32", i))


# Mathematics, under names that the languages keep for themselves.
@T.prim_func(s_tir=True)
def words(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    for kernel in T.thread_binding(32, thread="threadIdx.x"):
        exp: T.let = T.Cast("int32", T.round(T.exp(A[kernel] / 2) + T.sigmoid(A[kernel]) / 4 + T.rsqrt(T.float32(n * n)) * n))
        float4: T.let = T.popcount(T.Cast("uint32", kernel)) + T.clz(kernel)
        NAN: T.let = T.reinterpret("int32", A[kernel]) >> 28
        B[kernel] = T.Cast("float32", exp + T.Cast("int32", float4) + NAN + (T.Cast("int32", A[kernel]) * n) // 5 % -3)
        # OpenCL's own abs is unsigned.
        B[32 + kernel] = T.Cast("float32", T.call_pure_extern("int32", "abs", kernel - 16) - 9)


# Blocks inside threads, so that a guard stands around the barrier; and virtual threads of symbolic extent.
@T.prim_func(s_tir=True)
def guarded(A: T.Buffer((2048,), "float32"), B: T.Buffer((2048,), "float32"), n: T.int32):
    S = T.sblock_alloc_buffer((10, n), scope="shared")
    for t in T.thread_binding(4, thread="threadIdx.x"):
        for v in T.thread_binding(2, thread="vthread.x"):
            for b in T.thread_binding((n + 5) // 8, thread="blockIdx.x"):
                for i, j in T.grid(10, (n + 3) // 4):
                    for u in T.thread_binding(4, thread="threadIdx.x"):
                        if j * 4 + u < n:
                            S[i, j * 4 + u] = A[(b * 8 + i) * n + j * 4 + u]
                for j in T.thread_binding(n - 2, thread="vthread.y"):
                    if b * 8 + v * 4 + t < n - 2:
                        B[(b * 8 + v * 4 + t) * n + j] = S[v * 4 + t, j] + S[v * 4 + t + 2, j + 2]
