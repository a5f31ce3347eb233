# In the first four, the exponent is never positive. In the others it may be.
@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def whole_row(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def odd_row(A: T.Buffer((6, 37), "float32"), E: T.Buffer((6, 37), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 37):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, 37):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def any_length(n: T.int32, A: T.Buffer((6, n), "float32"), E: T.Buffer((6, n), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, n):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, n):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def scaled_and_masked(A: T.Buffer((6, 48), "float32"), E: T.Buffer((6, 48), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 48):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk] * 0.5 + A[0, vk])
        for i, j in T.grid(6, 48):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] * 0.5 + A[0, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def short_of_the_end(A: T.Buffer((6, 37), "float32"), E: T.Buffer((6, 37), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 36):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, 37):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def even_terms(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 32):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk * 2])
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def guarded_terms(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                T.where(k != 5)
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def other_row(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[5 - vi])

    @T.prim_func(s_tir=True)
    def other_scale(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk] * 0.5)
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] * 2.0 - M[vi])

    @T.prim_func(s_tir=True)
    def minimum(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.min(M[vi], A[vi, vk])
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])

    @T.prim_func(s_tir=True)
    def overwritten(A: T.Buffer((6, 64), "float32"), E: T.Buffer((6, 64), "float32")):
        M = T.sblock_alloc_buffer((6,))
        for i, k in T.grid(6, 64):
            with T.sblock("M"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    M[vi] = T.min_value("float32")
                M[vi] = T.max(M[vi], A[vi, vk])
        for i in range(6):
            with T.sblock("A"):
                vi = T.axis.spatial(6, i)
                A[vi, 7] = 100.0
        for i, j in T.grid(6, 64):
            with T.sblock("E"):
                vi, vj = T.axis.remap("SS", [i, j])
                E[vi, vj] = T.exp(A[vi, vj] - M[vi])
