# What TVM's own spelling would read back as something else.
@T.prim_func
def unfolded(A: T.Buffer((4,), "int32"), n: T.int32):
    A[0] = T.Min(1, 2) + T.Max(3, 4) + T.Mod(n, 1) + T.Mod(n, 0) + T.truncmod(n, 2)


@T.prim_func
def thread_types(A: T.Buffer((4,), "int32"), m: T.int64):
    narrow = T.env_thread("threadIdx.x")
    wide = T.env_thread("threadIdx.y", "int64")
    T.launch_thread(narrow, m)
    T.launch_thread(wide, 4)
    A[narrow] = wide


@T.prim_func
def offsets(a: T.handle, b: T.handle):
    small = T.int16()
    A = T.match_buffer(a, (4,), elem_offset=0, offset_factor=4)
    B = T.match_buffer(b, (4,), elem_offset=small)


@T.prim_func
def wide_constant():
    T.evaluate(T.max_value("uint72"))
