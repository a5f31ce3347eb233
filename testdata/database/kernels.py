@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def dense(x: T.Buffer((8, 32), "float32"), w: T.Buffer((32, 16), "float32"), y: T.Buffer((8, 16), "float32")):
        for i, j, k in T.grid(8, 16, 32):
            with T.sblock("dense"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    y[vi, vj] = T.float32(0)
                y[vi, vj] += x[vi, vk] * w[vk, vj]

    @T.prim_func(s_tir=True)
    def grow(a: T.handle, b: T.handle):
        n = T.int64()
        A = T.match_buffer(a, (n,), "float32")
        B = T.match_buffer(b, (n,), "float32")
        for i in range(n):
            with T.sblock("B"):
                v = T.axis.spatial(n, i)
                B[v] = T.if_then_else(A[v] < T.float32(0), T.exp(A[v]), T.Cast("float32", v % T.int64(3)))

    @T.prim_func(s_tir=True)
    def add(A: T.Buffer((24,), "float32"), B: T.Buffer((24,), "float32")):
        for i in range(24):
            with T.sblock("B"):
                v = T.axis.spatial(24, i)
                B[v] = A[v] + T.float32(2)

    @T.prim_func(s_tir=True)
    def multiply(A: T.Buffer((24,), "float32"), B: T.Buffer((24,), "float32")):
        for i in range(24):
            with T.sblock("B"):
                v = T.axis.spatial(24, i)
                B[v] = A[v] * T.float32(2)
