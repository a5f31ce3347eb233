n = TypeVar("n")


@T.prim_func(s_tir=True)
def loaded_launch(A: T.Buffer((64,), "float32"), used: T.Buffer((1,), "int32")):
    for i in T.thread_binding(T.min(used[0], 64), thread="threadIdx.x"):
        A[i] = 0.0


@T.prim_func(s_tir=True)
def triangle(A: T.Buffer((8, 8), "float32")):
    for i in T.thread_binding(8, thread="blockIdx.x"):
        for j in T.thread_binding(i + 1, thread="threadIdx.x"):
            A[i, j] = 0.0


@T.prim_func(s_tir=True)
def triangle_of_launches(A: T.Buffer((8, 8), "float32")):
    for i in range(8):
        for j in T.thread_binding(i + 1, thread="threadIdx.x"):
            A[i, j] = 0.0


@T.prim_func(s_tir=True)
def from_infinity(A: T.Buffer((32,), "float32"), top: T.Buffer((), "float32")):
    for k in T.thread_binding(32, thread="threadIdx.x"):
        with T.sblock("top"):
            vk = T.axis.reduce(32, k)
            with T.init():
                top[()] = T.float32("-inf")
            top[()] = T.max(top[()], A[vk])


@T.prim_func(s_tir=True)
def from_lowest(A: T.Buffer((32,), "float32"), top: T.Buffer((), "float32")):
    for k in T.thread_binding(32, thread="threadIdx.x"):
        with T.sblock("top"):
            vk = T.axis.reduce(32, k)
            with T.init():
                top[()] = T.min_value("float32")
            top[()] = T.max(top[()], A[vk])


@T.prim_func(s_tir=True)
def term_first(A: T.Buffer((32,), "int32"), sum: T.Buffer((), "int32")):
    for k in T.thread_binding(32, thread="threadIdx.x"):
        with T.sblock("sum"):
            vk = T.axis.reduce(32, k)
            with T.init():
                sum[()] = 0
            sum[()] = A[vk] + sum[()]


@T.prim_func(s_tir=True)
def columns_inside(A: T.Buffer((32, 4), "int32"), sums: T.Buffer((4,), "int32")):
    for k in T.thread_binding(32, thread="threadIdx.x"):
        for j in range(4):
            with T.sblock("sums"):
                vk, vj = T.axis.remap("RS", [k, j])
                with T.init():
                    sums[vj] = 0
                sums[vj] = sums[vj] + A[vk, vj]


@T.prim_func(s_tir=True)
def whole_row(A: T.Buffer((8, n), "float32")):
    row = T.sblock_alloc_buffer((8, n), scope="local")
    for i in T.thread_binding(8, thread="threadIdx.x"):
        for j in range(n):
            with T.sblock("load"):
                vi, vj = T.axis.remap("SS", [i, j])
                row[vi, vj] = A[vi, vj]
        for j in range(n):
            with T.sblock("store"):
                vi, vj = T.axis.remap("SS", [i, j])
                A[vi, vj] = row[vi, n - 1 - vj]


@T.prim_func(s_tir=True)
def one_cell_of_a_row(A: T.Buffer((8, n), "float32")):
    row = T.sblock_alloc_buffer((8, n), scope="local")
    for i in T.thread_binding(8, thread="threadIdx.x"):
        for j in range(n):
            with T.sblock("load"):
                vi, vj = T.axis.remap("SS", [i, j])
                row[vi, vj] = A[vi, vj]
            with T.sblock("store"):
                vi, vj = T.axis.remap("SS", [i, j])
                A[vi, vj] = row[vi, vj] + 1.0


@T.prim_func(s_tir=True)
def skipping(A: T.Buffer((8,), "float32")):
    for i in T.parallel(8):
        if A[i] < 0.0:
            continue
        A[i] = 0.0


@T.prim_func(s_tir=True)
def first_stage_on_host(A: T.Buffer((8,), "float32")):
    copy = T.alloc_buffer((8,), "float32")
    for i in range(8):
        copy[i] = A[i]
    for i in T.thread_binding(8, thread="threadIdx.x"):
        A[i] = copy[7 - i]
