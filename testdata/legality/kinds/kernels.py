n = TypeVar("n")
m = TypeVar("m")

@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def row_sum(X: T.Buffer((n, 70), "float32"), Y: T.Buffer((n,), "float32")):
        for i, k in T.grid(n, 70):
            with T.sblock("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Y[vi] = T.float32(0)
                Y[vi] = Y[vi] + X[vi, vk]

    @T.prim_func(s_tir=True)
    def peak_at(X: T.Buffer((n,), "float32"), At: T.Buffer((), "int32"), Peak: T.Buffer((), "float32")):
        for k in range(n):
            with T.sblock("peak"):
                vk = T.axis.reduce(n, k)
                with T.init():
                    At[()] = -1
                    Peak[()] = T.min_value("float32")
                at: T.let = T.Select(Peak[()] > X[vk] or Peak[()] == X[vk] and At[()] < T.Cast("int32", vk), At[()], T.Cast("int32", vk))
                peak: T.let = T.Select(Peak[()] > X[vk], Peak[()], X[vk])
                At[()] = at
                Peak[()] = peak

    @T.prim_func(s_tir=True)
    def flatten(X: T.Buffer((n, m, 6), "float32"), Y: T.Buffer((n * m, 6), "float32")):
        for i, j in T.grid(n * m, 6):
            with T.sblock("flat"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[(vi * 6 + vj) // 6 // m % n, (vi * 6 + vj) // 6 % m, vj % 6]

    @T.prim_func(s_tir=True)
    def inner_part(X: T.Buffer((n + 3,), "float32"), Y: T.Buffer((n + 3,), "float32")):
        for i in range(3, n + 3):
            with T.sblock("part"):
                v = T.axis.spatial(n + 3, i)
                Y[v] = X[v] - X[v - 3]

    @T.prim_func(s_tir=True)
    def every_third(X: T.Buffer((n,), "float32"), Y: T.Buffer((n,), "float32")):
        Half = T.sblock_alloc_buffer((n,))
        for i in range(n):
            with T.sblock("half"):
                v = T.axis.spatial(n, i)
                Half[v] = X[v] * 0.5
        for i in range(n):
            with T.sblock("pick"):
                v = T.axis.spatial(n, i)
                T.where(i % 3 == 1)
                Y[v] = Half[v]

    @T.prim_func(s_tir=True)
    def flipped_product(X: T.Buffer((n, 5), "float32"), W: T.Buffer((5, m), "float32"), Y: T.Buffer((m, n), "float32")):
        Z = T.sblock_alloc_buffer((n, m))
        for i, j, k in T.grid(n, m, 5):
            with T.sblock("product"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Z[vi, vj] = T.float32(0)
                Z[vi, vj] = Z[vi, vj] + X[vi, vk] * W[vk, vj]
        for j, i in T.grid(m, n):
            with T.sblock("flip"):
                vj, vi = T.axis.remap("SS", [j, i])
                Y[vj, vi] = Z[vi, vj]

    @T.prim_func(s_tir=True)
    def sparse_rows(Ends: T.Buffer((n + 1,), "int32"), V: T.Buffer((m,), "float32"), Y: T.Buffer((n,), "float32")):
        for i in range(n):
            with T.sblock("row"):
                vi = T.axis.spatial(n, i)
                Y[vi] = T.float32(0)
                for k in range(Ends[vi + 1] - Ends[vi]):
                    with T.sblock("term"):
                        vk = T.axis.reduce(m, k)
                        Y[vi] = Y[vi] + V[Ends[vi] + vk]

    @T.prim_func(s_tir=True)
    def interior(X: T.Buffer((n, m), "float32"), Y: T.Buffer((n, m), "float32")):
        for i, j in T.grid(n - 3, m - 3):
            with T.sblock("shift"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[vi + 3, vj + 3]

    @T.prim_func(s_tir=True)
    def tall_blur(X: T.Buffer((4003, 3001), "float32"), Y: T.Buffer((4001, 3001), "float32")):
        Twice = T.sblock_alloc_buffer((4003, 3001))
        for y, x in T.grid(4003, 3001):
            with T.sblock("twice"):
                vy, vx = T.axis.remap("SS", [y, x])
                Twice[vy, vx] = X[vy, vx] * 2.0
        for y, x in T.grid(4001, 3001):
            with T.sblock("blur"):
                vy, vx = T.axis.remap("SS", [y, x])
                Y[vy, vx] = Twice[vy, vx] + Twice[vy + 2, vx]

    @T.prim_func(s_tir=True)
    def through_view(X: T.Buffer((2, 3), "float32"), Y: T.Buffer((2, 3), "float32")):
        Flat = T.decl_buffer((6,), "float32", data=Y.data)
        for i, j in T.grid(2, 3):
            with T.sblock("carry"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[vi, vj] + Flat[vj]

    @T.prim_func(s_tir=True)
    def until_negative(X: T.Buffer((6, 6), "float32"), Y: T.Buffer((6, 6), "float32")):
        for i, j in T.grid(6, 6):
            with T.sblock("copy"):
                vi, vj = T.axis.remap("SS", [i, j])
                if X[vi, vj] < T.float32(0):
                    break
                Y[vi, vj] = X[vi, vj]

    @T.prim_func(s_tir=True)
    def countdown(Left: T.Buffer((1,), "int32"), Y: T.Buffer((8,), "int32")):
        for i in range(T.min(Left[0], 8)):
            with T.sblock("tick"):
                v = T.axis.spatial(8, i)
                Y[v] = Left[0]
                Left[0] = T.max(Left[0], 1) - 1

    @T.prim_func(s_tir=True)
    def logged(X: T.Buffer((3, 3), "float32")):
        for i, j in T.grid(3, 3):
            with T.sblock("log"):
                vi, vj = T.axis.remap("SS", [i, j])
                T.evaluate(T.call_extern("int32", "record", X[vi, vj]))

    @T.prim_func(s_tir=True)
    def lagged(X: T.Buffer((n,), "float32"), Y: T.Buffer((n,), "float32")):
        Twice = T.sblock_alloc_buffer((n,))
        for i in range(n):
            with T.sblock("twice"):
                v = T.axis.spatial(n, i)
                Twice[v] = X[v] * 2.0
        for i in range(n):
            with T.sblock("lag"):
                v = T.axis.spatial(n, i)
                Y[v] = Twice[v] - Twice[T.max(v - 1, 0)]

    @T.prim_func(s_tir=True)
    def running_sum(X: T.Buffer((6,), "float32"), Y: T.Buffer((6,), "float32")):
        for i in range(6):
            with T.sblock("scan"):
                v = T.axis.spatial(6, i)
                T.reads(Y[0:6], X[v])
                Y[v] = T.if_then_else(v > 0, Y[v - 1], T.float32(0)) + X[v]

    @T.prim_func(s_tir=True)
    def with_scalar(X: T.Buffer((8,), "float32"), Y: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.sblock("square"):
                v = T.axis.spatial(8, i)
                t = T.sblock_alloc_buffer((1,), scope="local")
                t[0] = X[v] + 1.0
                Y[v] = t[0] * t[0]

    @T.prim_func(s_tir=True)
    def in_pairs(X: T.Buffer((12,), "float32"), Y: T.Buffer((12,), "float32")):
        for i in range(6):
            with T.sblock("pair"):
                v = T.axis.spatial(6, i)
                Y[T.ramp(v * 2, 1, 2)] = X[T.ramp(v * 2, 1, 2)]

    @T.prim_func(s_tir=True)
    def wide_floor(X: T.Buffer((40,), "float64"), Y: T.Buffer((), "float64")):
        for k in range(40):
            with T.sblock("least"):
                vk = T.axis.reduce(40, k)
                with T.init():
                    Y[()] = T.max_value("float64")
                Y[()] = T.min(Y[()], X[vk] + T.FloatImm("float64", 1e200))

    @T.prim_func(s_tir=True)
    def noted(X: T.Buffer((6,), "float32"), Y: T.Buffer((6,), "float32")):
        Half = T.sblock_alloc_buffer((6,))
        for i in range(6):
            with T.sblock("half"):
                v = T.axis.spatial(6, i)
                Half[v] = X[v] * 0.5
        for i in range(6):
            with T.sblock("use"):
                v = T.axis.spatial(6, i)
                T.sblock_attr({"operands": [Half, X]})
                Y[v] = Half[v] + X[v]

    @T.prim_func(s_tir=True)
    def spread(X: T.Buffer((n, 64), "float16"), W: T.Buffer((32, 64), "float16"), Y: T.Buffer((n, 32, 3), "float16")):
        Z = T.sblock_alloc_buffer((n, 32), "float16")
        for i, j, k in T.grid(n, 32, 64):
            with T.sblock("product"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    Z[vi, vj] = T.float16(0)
                Z[vi, vj] = Z[vi, vj] + X[vi, vk] * W[vj, vk]
        for i, j, r in T.grid(n, 32, 3):
            with T.sblock("repeat"):
                vi, vj, vr = T.axis.remap("SSS", [i, j, r])
                Y[vi, vj, vr] = Z[vi, vj]

    @T.prim_func(s_tir=True)
    def mirrored(X: T.Buffer((12,), "float32"), Y: T.Buffer((12,), "float32")):
        Back = T.sblock_alloc_buffer((12,))
        for i in range(12):
            with T.sblock("mirror"):
                v = T.axis.spatial(12, i)
                Back[11 - v] = X[v]
        for i in range(12):
            with T.sblock("out"):
                v = T.axis.spatial(12, i)
                Y[v] = Back[v]

    @T.prim_func(s_tir=True)
    def viewed(X: T.Buffer((3, 5), "float32"), Y: T.Buffer((15,), "float32")):
        Rows = T.sblock_alloc_buffer((3, 5))
        Flat = T.decl_buffer((15,), "float32", data=Rows.data)
        for i, j in T.grid(3, 5):
            with T.sblock("fill"):
                vi, vj = T.axis.remap("SS", [i, j])
                Rows[vi, vj] = X[vi, vj]
        for i in range(15):
            with T.sblock("out"):
                v = T.axis.spatial(15, i)
                Y[v] = Flat[v]

    @T.prim_func(s_tir=True)
    def twice_over(X: T.Buffer((5,), "float32"), Y: T.Buffer((5,), "float32")):
        for again, i in T.grid(2, 5):
            with T.sblock("step"):
                v = T.axis.spatial(5, i)
                Y[v] = X[v] + 1.0

    @T.prim_func(s_tir=True)
    def byte_dot(X: T.Buffer((4,), "uint8"), W: T.Buffer((16, 4), "int8"), Y: T.Buffer((16,), "int32")):
        for j, k in T.grid(16, 4):
            with T.sblock("dot"):
                vj, vk = T.axis.remap("SR", [j, k])
                Y[vj] = Y[vj] + T.Cast("int32", X[vk]) * T.Cast("int32", W[vj, vk])

    @T.prim_func(s_tir=True)
    def from_second(X: T.Buffer((5,), "float32", elem_offset=1), Y: T.Buffer((5,), "float32")):
        for i in range(5):
            with T.sblock("copy"):
                v = T.axis.spatial(5, i)
                Y[v] = X[v]

    @T.prim_func(s_tir=True)
    def wide_rows(X: T.Buffer((4000, 880), "float32"), Y: T.Buffer((4000, 880), "float32")):
        for i, j in T.grid(4000, 880):
            with T.sblock("double"):
                vi, vj = T.axis.remap("SS", [i, j])
                Y[vi, vj] = X[vi, vj] * T.float32(2)

    @T.prim_func(s_tir=True)
    def scores(Q: T.Buffer((3, n, 16), "float32"), K: T.Buffer((3, n, 16), "float32"), S: T.Buffer((3, n, n), "float32")):
        for h, i, j, k in T.grid(3, n, n, 16):
            with T.sblock("score"):
                vh, vi, vj, vk = T.axis.remap("SSSR", [h, i, j, k])
                with T.init():
                    S[vh, vi, vj] = T.float32(0)
                S[vh, vi, vj] = S[vh, vi, vj] + Q[vh, vi, vk] * K[vh, vj, vk]
