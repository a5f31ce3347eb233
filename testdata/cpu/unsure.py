@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def scatter(A: T.Buffer((64,), "float32"), X: T.Buffer((64,), "int32"), B: T.Buffer((64,), "float32")):
        for i in range(64):
            with T.sblock("B"):
                vi = T.axis.spatial(64, i)
                B[X[vi] % 64] = A[vi]

    @T.prim_func(s_tir=True)
    def short_loop(X: T.Buffer((8, 12), "float32"), Y: T.Buffer((8, 10), "float32")):
        for c, x, r in T.grid(1, 10, 3):
            with T.sblock("Y"):
                vc = T.axis.spatial(8, c)
                vx, vr = T.axis.remap("SR", [x, r])
                with T.init():
                    Y[vc, vx] = 0.0
                Y[vc, vx] = Y[vc, vx] + X[vc, vx + vr]
        for c in T.unroll(1, 8):  # a scheduled loop, so that make_stages leaves the function alone
            X[c, 0] = 0.0

    @T.prim_func(s_tir=True)
    def with_let(A: T.Buffer((4, 40), "float32"), B: T.Buffer((4, 40), "float32")):
        for i, j in T.grid(4, 40):
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                x = T.float32()
                B[vi, vj] = T.Let(T.if_then_else(vj < 20, x * x, x), where={x: A[vi, vj]})

    @T.prim_func(s_tir=True)
    def first_largest(A: T.Buffer((4, 13), "int32"), Where: T.Buffer((4,), "int32"), Best: T.Buffer((4,), "int32")):
        for i, k in T.grid(4, 13):
            with T.sblock("argmax"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Where[vi] = -1
                    Best[vi] = T.min_value("int32")
                place: T.let = T.Select(Best[vi] >= A[vi, vk], Where[vi], vk)
                value: T.let = T.Select(Best[vi] >= A[vi, vk], Best[vi], A[vi, vk])
                Where[vi] = place
                Best[vi] = value

    @T.prim_func(s_tir=True)
    def until_negative(A: T.Buffer((8,), "int32"), C: T.Buffer((8,), "int32")):
        B = T.sblock_alloc_buffer((8,), "int32")
        for i in range(8):
            with T.sblock("B"):
                vi = T.axis.spatial(8, i)
                B[vi] = A[vi] - 1
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                if B[vi] < 0:
                    break
                C[vi] = B[vi]
