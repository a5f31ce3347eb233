n = TypeVar("n")


@T.prim_func(s_tir=True)
def row_sums(A: T.Buffer((3, 6, 2), "int32"), B: T.Buffer((3,), "int32")):
    for i, j, k in T.grid(3, 6, 2):
        with T.sblock("B"):
            vi, vj, vk = T.axis.remap("SRR", [i, j, k])
            with T.init():
                B[vi] = 0
            B[vi] = B[vi] + A[vi, vj, vk]


@T.prim_func(s_tir=True)
def blur(A: T.Buffer((10, 3), "int32"), B: T.Buffer((8, 3), "int32")):
    D = T.sblock_alloc_buffer((10, 3), "int32")
    for i, j in T.grid(10, 3):
        with T.sblock("D"):
            vi, vj = T.axis.remap("SS", [i, j])
            D[vi, vj] = A[vi, vj] * 2
    for i, j in T.grid(8, 3):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = D[vi, vj] + D[vi + 2, vj]


@T.prim_func(s_tir=True)
def carried(A: T.Buffer((6,), "int32"), B: T.Buffer((6,), "int32")):
    D = T.sblock_alloc_buffer((6,), "int32")
    for i in range(6):
        with T.sblock("D"):
            vi = T.axis.spatial(6, i)
            D[vi] = A[vi] * 2
        with T.sblock("B"):
            vi = T.axis.spatial(6, i)
            B[vi] = D[T.max(vi - 1, 0)]


@T.prim_func(s_tir=True)
def carried_by_rows(A: T.Buffer((6, 2), "int32"), B: T.Buffer((6, 2), "int32")):
    D = T.sblock_alloc_buffer((6, 2), "int32")
    for i in range(6):
        for j in T.parallel(2):
            with T.sblock("D"):
                vi, vj = T.axis.remap("SS", [i, j])
                D[vi, vj] = A[vi, vj] * 2
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vi, vj] = D[T.max(vi - 1, 0), vj]


@T.prim_func(s_tir=True)
def windows(a: T.handle, B: T.Buffer((4, 6), "float32")):
    pitch = T.int32()
    A = T.match_buffer(a, (4, 6), "float32", strides=(pitch, 1))
    for i in range(2):
        with T.sblock("tile"):
            vi = T.axis.spatial(2, i)
            T.reads(A[vi * 2 : vi * 2 + 2, 3:6])
            T.writes(B[vi * 2 : vi * 2 + 2, 3:6])
            step = T.int32()
            From = T.match_buffer(A[vi * 2 : vi * 2 + 2, 3:6], (2, 3), strides=(step, 1), offset_factor=1)
            To = T.match_buffer(B[vi * 2 : vi * 2 + 2, 3:6], (2, 3), offset_factor=1)
            To[1, 2] = From[0, 1]
            T.call_extern("int32", "consume", From.data, From.elem_offset, step)


@T.prim_func(s_tir=True)
def views(A: T.Buffer((2, 4), "float32"), V: T.Buffer((2,), "float32x4"), B: T.Buffer((8,), "int32")):
    Flat = T.decl_buffer((6,), "float32", data=A.data, elem_offset=2)
    Bits = T.decl_buffer((8,), "int32", data=A.data)
    V[1] = V[0] + T.Broadcast(Flat[3], 4)
    for i in range(1, 8, 3):
        B[i] = Bits[i]


@T.prim_func(s_tir=True)
def scale(A: T.Buffer((n,), "float32"), B: T.Buffer((n,), "float32")):
    for i in range(n):
        with T.sblock("B"):
            vi = T.axis.spatial(n, i)
            B[vi] = A[vi] * 3.0


@T.prim_func(s_tir=True)
def padded(A: T.Buffer((14,), "float32"), B: T.Buffer((16,), "float32")):
    for i in range(16):
        with T.sblock("B"):
            vi = T.axis.spatial(16, i)
            B[vi] = T.if_then_else(1 <= vi and vi < 15, A[vi - 1], 0.0)


@T.prim_func(s_tir=True)
def lanes(A: T.Buffer((16,), "float32"), X: T.Buffer((7,), "int32"), B: T.Buffer((7,), "float32")):
    for i in range(7):
        with T.sblock("B"):
            vi = T.axis.spatial(7, i)
            B[vi] = T.if_then_else(A[vi] > 0.0, A[vi * 2], A[vi // 2]) + A[X[vi]]


@T.prim_func(s_tir=True)
def product(A: T.Buffer((2, n), "float32"), B: T.Buffer((n, 4), "float32"), C: T.Buffer((2, 4), "float32")):
    for k, i, j in T.grid(n, 2, 4):
        with T.sblock("C"):
            vk, vi, vj = T.axis.remap("RSS", [k, i, j])
            with T.init():
                C[vi, vj] = 0.0
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]


@T.prim_func(s_tir=True)
def narrow(A: T.Buffer((2,), "float16"), B: T.Buffer((2,), "bfloat16"), C: T.Buffer((2,), "int32")):
    B[0] = T.Cast("bfloat16", T.sqrt(A[0] + T.float16(0.1)))
    for i in range(2):
        C[i] = (i + 5) // 3 + (i - 5) // 3 + C[i] % 3


@T.prim_func(s_tir=True)
def reread(A: T.Buffer((4,), "float16"), B: T.Buffer((3, 4), "float32"), C: T.Buffer((3, 4), "float16")):
    Widened = T.sblock_alloc_buffer((4,), "float16")
    Copied = T.sblock_alloc_buffer((4,), "float16")
    Once = T.sblock_alloc_buffer((4,), "float16")
    for j in T.vectorized(4):
        Once[j] = A[j]
    for j in T.vectorized(4):
        Widened[j] = Once[j] * T.float16(0.3)
        Copied[j] = A[j]
    for i in range(3):
        for j in T.vectorized(4):
            B[i, j] = T.Cast("float32", Widened[j]) + T.Cast("float32", Copied[j])
            C[i, j] = Copied[j]


@T.prim_func(s_tir=True)
def take(A: T.Buffer((9, 4), "float32"), X: T.Buffer((2,), "int64"), B: T.Buffer((2, 4), "float32")):
    for i in range(2):
        for j in T.vectorized(4):
            B[i, j] = A[T.min(T.max(X[i], T.int64(0)), T.int64(8)), j]


@T.prim_func(s_tir=True)
def running(A: T.Buffer((4, 5), "float32")):
    for j in T.unroll(4):
        for i in T.vectorized(4):
            A[i, j + 1] = A[i, j] * 2.0


@T.prim_func(s_tir=True)
def planes(A: T.Buffer((8, 48), "float32"), B: T.Buffer((80, 8), "float32")):
    for group in T.parallel(2):
        for plane, pixel in T.grid(48, 8):
            if group * 48 + plane < 80:
                B[group * 48 + plane, pixel] = A[pixel, plane]
