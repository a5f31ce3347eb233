n = TypeVar("n")


@T.prim_func(s_tir=True)
def causal(A: T.Buffer((24, 24), "float32"), B: T.Buffer((24,), "float32")):
    for i, k in T.grid(24, 24):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SR", [i, k])
            T.where(k <= i)
            with T.init():
                B[vi] = 0.0
            B[vi] = B[vi] + A[vi, vk]


@T.prim_func(s_tir=True)
def late_start(A: T.Buffer((24, 24), "float32"), B: T.Buffer((24,), "float32")):
    for i, k in T.grid(24, 24):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SR", [i, k])
            T.where(2 <= k)
            with T.init():
                B[vi] = 0.0
            B[vi] = B[vi] + A[vi, vk]


@T.prim_func(s_tir=True)
def even_rows(A: T.Buffer((24, 32), "float32"), B: T.Buffer((24,), "float32")):
    for i in range(0, 24, 2):
        for k in T.thread_binding(32, thread="threadIdx.x"):
            with T.sblock("B"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[vi] = 0.0
                B[vi] = B[vi] + A[vi, vk]


@T.prim_func(s_tir=True)
def of_calls(B: T.Buffer((), "int32")):
    for k in T.thread_binding(32, thread="threadIdx.x"):
        with T.sblock("B"):
            vk = T.axis.reduce(32, k)
            with T.init():
                B[()] = 0
            B[()] = B[()] + T.call_extern("int32", "next_value")


@T.prim_func(s_tir=True)
def full(A: T.Buffer((24, 24), "float32"), B: T.Buffer((24,), "float32")):
    for i, k in T.grid(24, 24):
        with T.sblock("B"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                B[vi] = 0.0
            B[vi] = B[vi] + A[vi, vk]


@T.prim_func(s_tir=True)
def batched(A: T.Buffer((n, 4, 24), "float32"), B: T.Buffer((n, 4), "float32")):
    for b, i, k in T.grid(n, 4, 24):
        with T.sblock("B"):
            vb, vi, vk = T.axis.remap("SSR", [b, i, k])
            with T.init():
                B[vb, vi] = 0.0
            B[vb, vi] = B[vb, vi] + A[vb, vi, vk]


@T.prim_func(s_tir=True)
def scaled_in_place(A: T.Buffer((24, 32), "float32"), B: T.Buffer((24,), "float32")):
    for i in T.thread_binding(24, thread="blockIdx.x"):
        for k in T.thread_binding(32, thread="threadIdx.x"):
            with T.sblock("B"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[vi] = 0.0
                B[vi] = B[vi] + A[vi, vk]
    for i in T.thread_binding(24, thread="threadIdx.x"):
        with T.sblock("scale"):
            vi = T.axis.spatial(24, i)
            B[vi] = B[vi] * 0.5
